package analysis

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor/ignore"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// appendIgnores offers to silence each finding that is shown at a place. Findings between roots
// are not among those of the place's own roots, so they are taken from what was published.
func (s *Snapshot) appendIgnores(actions []Action, p *project.Project, module *config.Module, at source.Range, own []Finding) []Action {
	published, _ := s.shown.Load(at.File.Path)
	across, _ := published.([]Finding)
	for _, finding := range slices.Concat(own, across) {
		for _, place := range finding.Places() {
			if place.File.Path != at.File.Path || place.File.Text != at.File.Text {
				continue
			}
			if place.File = at.File; at.Touches(place) {
				actions = appendActions(actions, p, &finding, ignore.Fixes(p, module, finding.Rule, place))
			}
		}
	}
	return actions
}
