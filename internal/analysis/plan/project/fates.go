package project

import "github.com/tfls-ext/tfls-ext/internal/analysis/plan"

// Fates returns what the next plan does with each object of one of the deployment's baselines.
func (d *Deployment) Fates(b *plan.Baseline) []*plan.Fate {
	return b.Fates(plan.Present{Deployment: d.Deployment, Moves: d.Moves(), Claim: d.Claim, Committed: d.Owner.Old})
}
