package refactor

import (
	"maps"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/moves"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// checkMoves checks the moved blocks themselves, and then what they do to each baseline.
func (t *trial) checkMoves() error {
	known := map[moves.ProblemKind]int{}
	for _, problem := range t.before.Moves().Problems() {
		known[problem.Kind]++
	}
	for _, problem := range t.after.Moves().Problems() {
		if known[problem.Kind]--; known[problem.Kind] < 0 {
			return t.refuse("the move from %s to %s would not be valid: %s", problem.From, problem.To, plan.Fault(problem.Kind))
		}
	}
	if !t.variant.Replay || t.intent.NeverApplied {
		return nil
	}
	baselines := t.original.Priors()
	for _, b := range baselines {
		if err := t.replay(b); err != nil {
			if len(baselines) > 1 {
				return Refuse("%v. If %s is not what was applied last, name what was with --base", err, b.Label)
			}
			return err
		}
	}
	return nil
}

func (t *trial) replay(b *plan.Prior) error {
	options := t.variant.Options
	options.Rename = t.after.Moves().Follow
	objects := b.Objects(options)
	addresses := plan.Addresses(objects)
	was, is := t.before.Moves().Replay(addresses), t.after.Moves().Replay(addresses)
	occupied := map[string]bool{}
	for _, outcome := range is {
		occupied[outcome.Address.String()] = true
	}
	for i, object := range objects {
		if is[i].Ambiguous && !was[i].Ambiguous {
			return t.refuse("OpenTofu would reject the moves of %s as ambiguous", object.Address)
		}
		if is[i].Blocked && !was[i].Blocked {
			if t.intent.MayBlock && b.Kind != plan.State {
				continue
			}
			return t.refuse("%s would be destroyed, since %s also holds an object for %s", object.Address, b.Label, is[i].BlockedAt)
		}
		if err := t.checkKept(b, object, was[i], is[i]); err != nil {
			return err
		}
		if !is[i].Address.Equal(was[i].Address) {
			if err := t.checkLanding(b, object, is[i].Address, occupied); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkKept requires that an object stays with the instance that manages it before the edit.
func (t *trial) checkKept(b *plan.Prior, object plan.Object, was, is moves.Outcome) error {
	manager := plan.Holder(t.before.Deployment, was.Address)
	if manager == nil || was.Blocked || t.intent.forgets(manager) || (t.intent.Drops != nil && t.intent.Drops(manager)) {
		return nil
	}
	verdict := object.Compare(t.before.Claim(manager))
	if verdict == plan.Different || (t.intent.Rekeys && !b.Unchanged && verdict != plan.Same && !sameArguments(object.Instance, manager)) {
		return nil
	}
	if want := t.relocate(was.Address); !is.Address.Equal(want) {
		return t.refuse("the object that %s has at %s would end up at %s, not at %s", b.Label, object.Address, is.Address, want)
	}
	return nil
}

// checkLanding requires that an object which the edit moves does not go to one instance while another claims it.
func (t *trial) checkLanding(b *plan.Prior, object plan.Object, at address.Address, occupied map[string]bool) error {
	group := t.after.Group(at)
	if group == nil {
		return nil
	}
	claims := func(instance *eval.Instance) bool {
		verdict := object.Compare(t.after.Claim(instance))
		return verdict == plan.Same || (verdict == plan.Undecided && sameArguments(object.Instance, instance))
	}
	landed := group.Instance(at.Last().Key)
	if landed != nil && claims(landed) {
		return nil
	}
	for _, rival := range group.Instances {
		swapped := landed != nil && object.Compare(t.after.Claim(rival)) == plan.Same
		if rival != landed && (swapped || !occupied[rival.Address().String()]) && claims(rival) {
			return t.refuse("the object that %s has at %s would go to %s, while %s claims it", b.Label, object.Address, at, rival.Address())
		}
	}
	return nil
}

func sameArguments(old, now *eval.Instance) bool {
	return old != nil && maps.EqualFunc(old.Arguments(), now.Arguments(), (*term.Term).Equal)
}
