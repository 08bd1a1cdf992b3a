package analysis

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor/collision"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
)

// collisionFixes offers the ways out of a name-collision within one root.
// Its details all concern the same blocks, and an edit is proved in every deployment, so the first will do.
func collisionFixes(p *project.Project, finding Finding) []refactor.Action {
	if len(finding.Details) > 0 {
		if found, ok := finding.Details[0].(rules.Collision); ok {
			return collision.Fixes(p, found)
		}
	}
	return nil
}
