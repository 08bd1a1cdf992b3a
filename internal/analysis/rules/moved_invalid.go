package rules

// MovedInvalid is not written yet.
var MovedInvalid = &Rule{Name: "moved-invalid", Run: func(*Pass) {}}
