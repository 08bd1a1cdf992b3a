package analysis

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
)

func collisionFixes(*project.Project, Finding) []refactor.Action { return nil }
