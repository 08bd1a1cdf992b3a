package project

import "github.com/tfls-ext/tfls-ext/internal/analysis/baseline"

// Fates returns what the next plan does with each object of one of the deployment's baselines.
func (d *Deployment) Fates(b *baseline.Baseline) []*baseline.Fate {
	return b.Fates(baseline.Present{Deployment: d.Deployment, Moves: d.Moves(), Claim: d.Claim, Committed: d.Owner.Old})
}
