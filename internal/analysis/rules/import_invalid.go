package rules

// ImportInvalid is not written yet.
var ImportInvalid = &Rule{Name: "import-invalid", Run: func(*Pass) {}}
