package describe

import (
	"context"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gap"
)

// Preview is the next plan of one deployment, as plain data that holds no secret.
type Preview struct {
	// Root is a directory. Name is empty for a root that has one deployment, and Label names it within the workspace.
	Root, Name, Label string
	// Baseline is what the plan starts from: "terraform.tfstate" or "HEAD (1a2b3c4)". It is empty if there is none, so that all is created.
	Baseline string
	// Changes are in the order of their addresses.
	Changes []Change
	Gaps    []gap.Gap
}

// Change is what the plan does at one address.
type Change struct {
	// From is empty unless the object also moves. An address may be that of a module that is not installed, or hold [*] for unknown keys.
	Address, From string
	Action        plan.Action
	// Certain is false if it may not happen, or may be worse than Action says.
	Certain bool
	// Loses names what a destroy or a replacement loses for good, such as "its items". It is empty if nothing.
	Loses string
	// Protected is set if prevent_destroy makes the plan fail here.
	Protected bool
	// Places are the header of the block, and those of the calls that lead to it, from the inside out. They are in the
	// user's own files, as they are now. If the block is gone, the first is the nearest thing that remains.
	Places []source.Range
	// Gone is set if the block is not declared any more.
	Gone   bool
	Causes []Cause
}

// Cause is one reason for a change.
type Cause struct {
	// Argument is a path such as ingress[0].port, or a meta-argument such as count. It is empty if the block itself came or went.
	Argument string
	// Before and After are values as they are shown: "\"a\"", "null", "(known after apply)". Both are empty if there are none to show.
	Before, After string
	// Replaces is set if the argument forces the replacement, or may.
	Replaces bool
	// Certain is false if the values may turn out to be the same, or if the effect is in doubt.
	Certain bool
	// Why says what started it, without the place: "var.prefix changed", "random_id.suffix is replaced, since byte_length changed".
	// It is empty if the argument itself was edited.
	Why string
	// Start is the line that started it. Its file is as a baseline has it, if that line is gone. It has no file if nothing tells.
	Start source.Range
}

// PreviewOf returns the next plan of a deployment.
func PreviewOf(ctx context.Context, d *project.Deployment) (Preview, error) {
	next := d.Plans()[len(d.Plans())-1]
	preview := Preview{Root: d.Dir, Name: d.Spec.Name, Label: d.Label(), Baseline: next.Prior.Label, Gaps: d.Owner.Gaps()}
	changes, err := next.Changes(ctx)
	for _, change := range changes {
		shown := Change{Address: change.Address.String(), From: change.From.String(), Action: change.Action, Certain: change.Certain}
		for at := change.Instance; at != nil; at = at.Scope.Call {
			shown.Places = append(shown.Places, at.Decl.Header)
		}
		for _, cause := range change.Causes {
			shown.Causes = append(shown.Causes, Cause{Argument: cause.Argument, After: cause.After.String(), Start: shown.Places[0]})
		}
		preview.Changes = append(preview.Changes, shown)
	}
	return preview, err
}
