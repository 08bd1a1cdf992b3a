package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// Action is what a plan does to one instance.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Destroy Action = "destroy"
	Move    Action = "move"
	Import  Action = "import"
	Forget  Action = "forget"
)

// Change is what a plan does at one address.
type Change struct {
	Address address.Address
	// From is the object's address in the prior, if that is another.
	From   address.Address
	Action Action
	// Certain is false if the change may not happen, or may be worse than Action says.
	Certain bool
	Causes  []Cause
	// Instance is nil where nothing is declared.
	Instance *eval.Instance
}

// Changes returns what the plan does, in the order of the addresses. An address that is not listed does not change.
// Nothing says yet which arguments replace an object, so a changed argument is an update that is not certain.
func (p *Plan) Changes(ctx context.Context) ([]Change, error) {
	var changes []Change
	for _, placement := range p.Placements() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if change := p.changeOf(placement); change.Action != "" {
			changes = append(changes, change)
		}
	}
	changes = append(changes, p.creations()...)
	doubtMoves(changes)
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(a.Address.Compare(b.Address), slices.Index(worstFirst, a.Action)-slices.Index(worstFirst, b.Action))
	})
	// Objects of which a state holds only one may share an address.
	return slices.CompactFunc(changes, func(a, b Change) bool { return a.Address.Equal(b.Address) }), nil
}

var worstFirst = []Action{Destroy, Replace, Forget, Update, Import, Create, Move}

// Action returns Destroy or Forget for an object that loses its instance, and "" for one that keeps it.
// Certain is false if it may keep it.
func (f *Placement) Action() (action Action, certain bool) {
	switch {
	case f.Forgotten:
		return Forget, true
	case f.Orphaned:
		return Destroy, true
	case f.Holder == nil || f.BlockedAt != nil || !term.Implies(f.Guard(), f.Holder.Guard) || !f.hasSameKeys():
		return Destroy, false
	}
	return "", !f.Unsure
}

// hasSameKeys reports whether each key that the holder does not know is provably the object's.
func (f *Placement) hasSameKeys() bool {
	if f.Holder.Address().Known() {
		return true
	}
	return f.Instance != nil && slices.EqualFunc(unknownKeys(f.Instance), unknownKeys(f.Holder), (*term.Term).Equal)
}

func unknownKeys(instance *eval.Instance) (keys []*term.Term) {
	for ; instance != nil; instance = instance.Scope.Call {
		if instance.Key == address.AnyKey {
			keys = append(keys, instance.KeyTerm)
		}
	}
	return keys
}

// changeOf returns a change without an action for an object that stays as it is.
func (p *Plan) changeOf(f *Placement) Change {
	change := Change{Address: f.At, Instance: f.Holder}
	if p.Prior.movedTo == nil && !f.At.Equal(f.Address) {
		change.From = f.Address
	}
	change.Action, change.Certain = f.Action()
	change.Certain = change.Certain && p.isCertain(f.At, f.Guard())
	switch {
	case change.Action != "":
	case len(f.Holder.Address()) != len(f.At):
		// The object is inside a module that cannot be seen, now or in the prior.
		change.Action, change.Certain = Update, false
	default:
		change.Causes = slices.DeleteFunc(f.Differences(f.Holder), func(c Cause) bool { return !isPlanned(f.Holder, c) })
		if len(change.Causes) > 0 {
			change.Action, change.Certain = Update, false
		} else if change.From != nil {
			change.Action = Move
		}
	}
	return change
}

// isPlanned is false for an argument that a plan does not act on.
func isPlanned(instance *eval.Instance, c Cause) bool {
	return c.Name() != "provisioner" && c.Name() != "connection" && Ignores(instance.Decl, c.Argument) != address.Yes
}

// isCertain reports whether there provably is a resource instance at an address, and the prior was read whole.
func (p *Plan) isCertain(at address.Address, guard *term.Term) bool {
	return at.Known() && !at.IsModule() && guard.Equal(term.True) && (p.Prior.Config == nil || !p.Prior.Config.Broken())
}

// creations returns the changes of the instances that have no object, or may have none.
func (p *Plan) creations() []Change {
	held, open := map[*eval.Instance][]*term.Term{}, []address.Address(nil)
	for _, f := range p.Placements() {
		held[f.Holder] = append(held[f.Holder], f.Guard())
		if f.Unsure {
			// It may end up anywhere.
			open = append(open, nil)
		} else if f.At.IsModule() || !f.At.Known() {
			open = append(open, f.At)
		}
	}
	imports := map[string][]*term.Term{}
	for _, one := range ImportsOf(p.Deployment) {
		if imports[one.To.String()] = append(imports[one.To.String()], one.Guard); !one.To.Known() {
			open = append(open, one.To)
		}
	}
	var changes []Change
	for _, object := range objectsOf(p.Deployment) {
		if guards := held[object.Instance]; len(guards) > 0 && term.Implies(object.Guard(), term.Or(guards...)) {
			continue
		}
		change := Change{Address: object.Address, Action: Create, Instance: object.Instance}
		change.Certain = p.isCertain(object.Address, object.Guard()) && len(held[object.Instance]) == 0 &&
			!slices.ContainsFunc(open, object.Address.MayBeWithin)
		if guards := imports[object.Address.String()]; len(guards) > 0 {
			change.Action, change.Certain = Import, change.Certain && term.Or(guards...).Equal(term.True)
		}
		changes = append(changes, change)
	}
	return changes
}

// doubtMoves takes the certainty from each move of an object that may be updated as well: it has a value
// that differs on each plan, reads a resource while some resource may be replaced, or takes a block as a whole.
// Such a value is compared by its address, whatever has become of its attributes or outputs.
func doubtMoves(changes []Change) {
	unsettled := term.Impure
	if slices.ContainsFunc(changes, func(c Change) bool { return c.Action != Move && c.Action != Forget }) {
		unsettled |= term.FromResource
	}
	for i, c := range changes {
		if c.Action == Move && c.Certain {
			triggered := unsettled != term.Impure && c.Instance.Decl.Block.Block("lifecycle").Attr("replace_triggered_by") != nil
			arguments := term.NewObject(c.Instance.Arguments())
			changes[i].Certain = !triggered && !arguments.Has(unsettled) && !arguments.Contains(func(part *term.Term) bool { return part.Kind == term.Ref })
		}
	}
}
