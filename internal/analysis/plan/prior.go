// Package plan says what may have been applied last: a state, or a git revision
// put through the same evaluator.
package plan

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gap"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/layout"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/revision"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/state"
)

// Kind says where a baseline comes from.
type Kind uint8

// The kinds of baseline.
const (
	// Files means that there is no baseline, so the files as they stand are taken as applied.
	Files Kind = iota
	Git
	State
)

// Prior is one candidate for what a deployment's state holds.
type Prior struct {
	Kind Kind
	// Label names it in messages: terraform.tfstate, HEAD (1a2b3c4).
	Label string
	// Unchanged is set if the root's files are the same as in the baseline.
	Unchanged bool
	// State is nil unless Kind is State.
	State *state.State
	// Config is the old configuration, and nil if Kind is State.
	Config *eval.Config
	// Gaps are what could not be read of it, and the doubts whether it is what was applied last.
	Gaps []gap.Gap

	spec       layout.Deployment
	placements []*Placement
	// revision is nil unless Kind is Git.
	revision *revision.Revision
}

// Evaluate returns the old configuration with the deployment's inputs, or nil for a state.
func (b *Prior) Evaluate(options eval.Options) *eval.Deployment {
	if b.Config == nil {
		return nil
	}
	return b.Config.Evaluate(b.spec, options)
}

// Object is a resource instance of a baseline, or a call of a module that is not installed.
type Object struct {
	Address address.Address
	// Stored is set for an object of a state, and else Instance is.
	Instance *eval.Instance
	Stored   *state.Object

	// repeats says for each unknown key, the innermost first, whether it is of a count or a for_each.
	repeats []address.KeyKind
}

// Objects returns what the baseline holds. The options apply if it is evaluated.
func (b *Prior) Objects(options eval.Options) []Object {
	if b.State == nil {
		return ObjectsOf(b.Evaluate(options))
	}
	objects := make([]Object, len(b.State.Objects))
	for i := range objects {
		objects[i] = Object{Address: b.State.Objects[i].Address, Stored: &b.State.Objects[i]}
	}
	return objects
}

// ObjectsOf returns what applying a deployment would leave in state.
func ObjectsOf(d *eval.Deployment) []Object {
	var objects []Object
	for scope := range d.Scopes() {
		for _, decl := range scope.Module.Decls {
			if decl.Step.Mode == address.Managed || (decl.Step.Mode == address.Module && scope.Node.Child(decl.Step.Name) == nil) {
				for _, instance := range scope.Group(decl).Instances {
					objects = append(objects, Object{Address: instance.Address(), Instance: instance, repeats: unknownRepeats(instance)})
				}
			}
		}
	}
	return objects
}

func unknownRepeats(instance *eval.Instance) []address.KeyKind {
	if instance.Address().Known() {
		return nil
	}
	var repeats []address.KeyKind
	for ; instance != nil; instance = instance.Scope.Call {
		repeat := address.NoKey
		if instance.Key.Kind == address.UnknownKey {
			repeat = instance.Decl.Repeat()
		}
		repeats = append(repeats, repeat)
	}
	return repeats
}

// Addresses returns the address of each object.
func Addresses(objects []Object) []address.Address {
	addresses := make([]address.Address, len(objects))
	for i, object := range objects {
		addresses[i] = object.Address
	}
	return addresses
}

// Verdict is the result of a comparison that the files may not settle.
type Verdict uint8

// The verdicts.
const (
	Undecided Verdict = iota
	Same
	Different
)

// Compare says whether a claim is on this object.
func (o Object) Compare(claim *identity.Claim) Verdict {
	if claim == nil || o.Address.IsModule() {
		return Undecided
	}
	if o.Stored != nil {
		// Where a state does not settle it, the committed block may.
		if verdict := o.compareStored(claim); verdict != Undecided || o.Instance == nil {
			return verdict
		}
	}
	old, _ := identity.Of(o.Instance)
	if old == nil || old.Type.Namespace != claim.Type.Namespace || claim.Object.Has(term.Impure) {
		return Undecided
	}
	if old.Object.Equal(claim.Object) {
		return Same
	}
	for i, part := range old.Parts {
		if term.Differ(part.Value, claim.Parts[i].Value) {
			return Different
		}
	}
	return Undecided
}

func (o Object) compareStored(claim *identity.Claim) Verdict {
	facts := identity.CatalogOf(claim.Instance.Scope.Deployment.Config).Lookup(o.Address.Last().Type)
	if facts == nil || facts.Namespace != claim.Type.Namespace || len(facts.Key) != len(claim.Parts) {
		return Undecided
	}
	verdict := Same
	for i, spec := range facts.Key {
		part := claim.Parts[i]
		value, ok := o.Stored.Attr(spec.Path)
		stored := term.Null
		if ok {
			stored = identity.Spell(spec, term.FromValue(value))
		}
		switch written := identity.Spell(spec, part.Written); {
		case ok && (stored.Equal(part.Value) || stored.Equal(written)):
		case written.IsNull() && (!part.Value.Known() || stored.IsNull()):
			// The provider filled it in, and one deployment has one provider for it.
		case ok && !stored.IsNull() && !written.IsNull() && term.Differ(stored, written) && !spec.DNS && !spec.NameOrARN && !spec.FullName:
			return Different
		default:
			verdict = Undecided
		}
	}
	if value, ok := o.Stored.Attr("region"); ok && facts.OwnRegion && facts.Scope.Region && !value.IsNull() {
		if term.Differ(term.FromValue(value), identity.Setting(claim.Instance, facts, "region")) {
			return Different
		}
	}
	if len(claim.Scope) > 0 && (facts.Scope.Account || facts.Scope.Region) && o.otherProvider(claim) {
		return Undecided
	}
	return verdict
}
