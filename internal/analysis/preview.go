package analysis

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tfls-ext/tfls-ext/internal/analysis/describe"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/layout"
)

// The types of a preview.
type (
	// Preview is the next plan of one deployment.
	Preview = describe.Preview
	// PlannedChange is what a plan does at one address.
	PlannedChange = describe.Change
	// Cause is one reason for a change.
	Cause = describe.Cause
	// PlanAction is create, update, replace, destroy, move, import or forget.
	PlanAction = plan.Action
)

// previews returns the next plan of each deployment of some roots, in their order.
func (s *Snapshot) previews(ctx context.Context, p *project.Project, roots []*layout.Root) ([]Preview, error) {
	byRoot := make([][]Preview, len(roots))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, root := range roots {
		group.Go(func() (err error) {
			defer recoverTo(&err)
			for _, d := range p.LoadForRules(root).Deployments {
				preview, err := describe.PreviewOf(ctx, d)
				if err != nil {
					return err
				}
				byRoot[i] = append(byRoot[i], preview)
			}
			return nil
		})
	}
	err := group.Wait()
	return slices.Concat(byRoot...), err
}

// Preview returns the next plan of each deployment in scope.
func (s *Snapshot) Preview(ctx context.Context) ([]Preview, error) {
	p, err := s.Project(ctx)
	if err != nil {
		return nil, err
	}
	return s.previews(ctx, p, slices.DeleteFunc(slices.Clone(p.Layout.Roots()), func(root *layout.Root) bool { return root.Idle || !s.inScope(root.Dir) }))
}
