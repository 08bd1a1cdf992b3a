package rules

// OwnershipConflict is not written yet.
var OwnershipConflict = &Rule{Name: "ownership-conflict", Run: func(*Pass) {}}
