package rules

// GeneratedFileRead is not written yet.
var GeneratedFileRead = &Rule{Name: "generated-file-read", Run: func(*Pass) {}}
