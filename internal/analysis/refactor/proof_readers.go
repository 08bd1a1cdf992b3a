package refactor

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// noteReaders announces what a conversion changes by keeping objects with their elements. Where these have shifted,
// x[0].id has so far meant the object that was at [0], and now means that of the element which is first.
func (c *comparison) noteReaders(was, is *plan.Plan) {
	goesTo, now := map[string]address.Address{}, map[string]*plan.Placement{}
	for _, placement := range is.Placements() {
		now[placement.Address.String()] = placement
	}
	for _, placement := range was.Placements() {
		if after := now[placement.Address.String()]; after != nil && placement.Holder != nil && !after.At.MayBe(c.movedTo(placement.At)) {
			goesTo[placement.At.String()] = after.At
		}
	}
	if len(goesTo) == 0 {
		return
	}
	// The files before the edit, in which each instance stands for the object that the prior has at its address.
	options := c.before.Options()
	options.Rename = func(at address.Address) address.Address {
		if to, shifted := goesTo[at.String()]; shifted {
			return to
		}
		return c.movedTo(at)
	}
	before := c.before.Fresh(options)
	for _, placement := range was.Placements() {
		old, after := before.Instance(placement.At), now[placement.Address.String()]
		if old == nil || after == nil || after.Holder == nil || placement.Holder == nil {
			continue
		}
		for _, cause := range (plan.Object{Instance: old}).Differences(after.Holder) {
			ownElement := goesTo[placement.At.String()] != nil && !cause.After.Has(term.Computed)
			if !ownElement && plan.Ignores(old.Decl, cause.Argument) != address.Yes && !changesAnyway(placement, cause.Argument) {
				c.readers = append(c.readers, after.At.Static().String()+"."+cause.Argument)
			}
		}
	}
	for _, cause := range plan.Compare(outputsOf(before), outputsOf(c.after)) {
		c.outputs = append(c.outputs, "output."+cause.Argument)
	}
}

// changesAnyway reports whether the plan changes an argument of an object also without the edit.
func changesAnyway(was *plan.Placement, argument string) bool {
	return slices.ContainsFunc(was.Differences(was.Holder), func(cause plan.Cause) bool {
		return cause.Argument == argument && (cause.Verdict == plan.Different || was.Stored == nil)
	})
}

func outputsOf(d *eval.Deployment) map[string]*term.Term {
	values := map[string]*term.Term{}
	for name := range d.Top.Module.Outputs {
		values[name] = d.Scope.Output(name)
	}
	return values
}
