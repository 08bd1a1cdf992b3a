package project

import "github.com/tfls-ext/tfls-ext/internal/analysis/plan"

// Plans returns the deployment's next plan from each of its priors.
func (d *Deployment) Plans() []*plan.Plan {
	plans := make([]*plan.Plan, len(d.Priors()))
	for i, prior := range d.Priors() {
		plans[i] = plan.Of(d.Deployment, prior)
	}
	return plans
}

// Moves returns the deployment's moved blocks.
func (d *Deployment) Moves() *plan.Moves { return plan.MovesOf(d.Deployment) }

// Stored returns the objects of the deployment's state, by the address that each has after the moves.
// It is nil if no state is known.
func (d *Deployment) Stored() map[string]*plan.Placement {
	if p := d.Plans()[0]; p.Prior.Kind == plan.State {
		return p.Held()
	}
	return nil
}
