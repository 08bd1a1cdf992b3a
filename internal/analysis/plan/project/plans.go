package project

import "github.com/tfls-ext/tfls-ext/internal/analysis/plan"

// Placements returns what the next plan does with each object of one of the deployment's baselines.
func (d *Deployment) Placements(b *plan.Prior) []*plan.Placement {
	return b.Placements(plan.Present{Deployment: d.Deployment, Moves: d.Moves(), Committed: d.Owner.Old})
}
