package analysis

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor/fileread"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
)

// fileReadFixes returns the fixes of a generated-file-read finding.
func fileReadFixes(p *project.Project, finding Finding) []refactor.Action {
	for _, detail := range finding.Details {
		if read, ok := detail.(rules.FileRead); ok {
			return fileread.Actions(p, read.Root, finding.Range)
		}
	}
	return nil
}
