package rules

// MovedMissing is not written yet.
var MovedMissing = &Rule{Name: "moved-missing", Run: func(*Pass) {}}
