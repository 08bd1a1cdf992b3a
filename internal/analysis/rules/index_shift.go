package rules

// IndexShift is not written yet.
var IndexShift = &Rule{Name: "index-shift", Run: func(*Pass) {}}
