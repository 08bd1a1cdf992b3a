package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
)

// effects compares the values of one resource as its provider does, and says what each difference does to the object.
type effects struct {
	schema *catalog.Schema
	// resource is the newer side, whose other arguments some effects depend on.
	resource *blockValues
	// stored is set if the older side is a state's, whose JSON has lost the types and the marks.
	stored bool
	// startOf finds where the difference in one argument or nested block starts.
	startOf func(before, after *blockValues, name string) Start
}

// place is where the comparison stands: path has the indices of nested blocks, and key, which the schema uses, does not.
type place struct{ path, key string }

func (p place) at(name string) place {
	return place{strings.TrimPrefix(p.path+"."+name, "."), strings.TrimPrefix(p.key+"."+name, ".")}
}

func (p place) index(i int) place { return place{fmt.Sprintf("%s[%d]", p.path, i), p.key} }

func (e *effects) ofBlock(at place, before, after *blockValues) (causes []Cause) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(before.names(), after.names()...)))) {
		here := at.at(name)
		facts := e.schema.Attribute(here.key)
		if e.stored && !after.has(name) && isChosenByProvider(facts) {
			continue
		}
		var found []Cause
		olds, oldKnown := before.nested(name)
		news, newKnown := after.nested(name)
		if isNested := len(before.blocks[name])+len(after.blocks[name]) > 0 || (facts != nil && facts.Nesting != catalog.NotBlock); isNested && oldKnown && newKnown {
			found = e.ofNested(here, olds, news, after.arguments[name] != nil)
		} else if cause, differs := e.ofArgument(here, before.whole(name), after.whole(name)); differs {
			found = []Cause{cause}
		}
		for i := range found {
			if found[i].start == nil {
				found[i].start = func() Start { return e.startOf(before, after, name) }
			}
		}
		causes = append(causes, found...)
	}
	return causes
}

func (e *effects) ofArgument(at place, before, after *term.Term) (cause Cause, differs bool) {
	facts := e.schema.Attribute(at.key)
	cause = Cause{Argument: at.path, Before: before, After: after}
	old, now := e.asPlanned(before, facts), e.asPlanned(after, facts)
	if cause.Verdict = e.verdict(old, now, facts); cause.Verdict == Same {
		// Terraform itself plans an update when only the marks differ.
		if cause.Verdict, cause.Effect, cause.onlyMarks = Different, catalog.Updates, true; before.Has(term.Secret) && after.Has(term.Secret) {
			// The schema may mark it anyway.
			cause.Verdict = Undecided
		}
		return cause, !e.stored && !before.IsNull() && !after.IsNull() && !sameMarks(before, after)
	}
	switch {
	case facts == nil:
	case now.Has(term.Unread) && now.Equal(old) && cause.Verdict == Undecided:
		// Most edits of a call leave the outputs of a module that cannot be seen as they are.
	case facts.Nesting != catalog.NotBlock:
		cause.Effect = e.worstBelow(at.key)
	case (old.IsNull() && isEmpty(now)) || (isEmpty(old) && now.IsNull()):
		// Many providers take neither for a value when they decide on a replacement.
		if cause.Effect = facts.Set; now.IsNull() {
			cause.Effect = facts.Unset
		}
		cause.Effect = min(cause.Effect, catalog.MayReplace)
	case now.IsNull() && isEmpty(after) && facts.Computed:
		// The SDK may or may not tell it from one that is not set.
		cause.Verdict, cause.Effect = Undecided, facts.Edit
	case now.IsNull() || (after.IsNull() && facts.Unset == catalog.NoChange):
		cause.Effect = facts.Unset
	case old.IsNull():
		if cause.Effect = facts.Set; facts.Computed && now.Pending() != term.Pending {
			// The provider may have chosen just that value.
			cause.Verdict = Undecided
		}
	case old.Known() && now.Known() && !now.Has(term.AnyPending):
		cause.Effect = facts.EffectOf(old.Value(), now.Value(), e.sibling)
	default:
		cause.Effect = facts.Edit
	}
	if cause.findCase(); cause.Case != nil && facts != nil && facts.Normalised && compareNormalised(cause.Before, cause.After) != Different {
		cause.Case = nil
	}
	return cause, cause.Effect != catalog.NoChange
}

// asPlanned converts a value to its argument's type, and fills in the default.
func (e *effects) asPlanned(value *term.Term, facts *catalog.Attribute) *term.Term {
	if facts == nil || facts.Type == cty.NilType || facts.Type == cty.DynamicPseudoType {
		if e.stored || facts == nil {
			return AsStored(value).Unmarked(term.Sensitive)
		}
		return value.Unmarked(term.Sensitive)
	}
	if value.IsNull() && facts.Default != cty.NilVal {
		value = term.FromValue(facts.Default)
	}
	if value = asType(value.Unmarked(term.Sensitive), facts.Type, e.schema.Legacy); e.schema.Legacy && isEmpty(value) {
		return term.Null
	}
	return value
}

func (e *effects) verdict(old, now *term.Term, facts *catalog.Attribute) Verdict {
	verdict := compareValues(old, now)
	switch pending := now.Pending(); {
	case pending == term.Pending:
		return Different
	case verdict == Same && (pending != 0 || now.Has(term.OverLimit)):
		return Undecided
	case verdict != Same && facts != nil && facts.Normalised:
		if refined := compareNormalised(old, now); refined != Different && (refined != Same || pending == 0) {
			return refined
		}
	}
	if facts != nil && e.schema.Legacy && ((old.IsNull() && isZero(now)) || (now.IsNull() && isZero(old))) {
		// The state holds false or 0 for an argument that is not set, if the provider reads it back.
		if e.stored && now.IsNull() {
			return Same
		}
		return Undecided
	}
	return verdict
}

func (e *effects) sibling(path string) cty.Value {
	value := e.asPlanned(e.resource.at(path), e.schema.Attribute(path))
	if !value.Known() || value.Has(term.AnyPending) {
		return cty.DynamicVal
	}
	return value.Value()
}

// worstBelow returns the effect of nested blocks of which nothing is known.
func (e *effects) worstBelow(key string) catalog.Effect {
	worst := catalog.Updates
	for path, facts := range e.schema.Attributes {
		if (path == key || strings.HasPrefix(path, key+".")) && max(facts.Edit, facts.Set, facts.Unset) >= catalog.MayReplace {
			worst = catalog.MayReplace
		}
	}
	return worst
}

// ofNested compares the nested blocks of one type. Stated is set if they are written as an argument, so that none means none.
func (e *effects) ofNested(at place, olds, news []*blockValues, stated bool) (causes []Cause) {
	facts := e.schema.Attribute(at.key)
	if len(news) == 0 && !stated && facts != nil && facts.Unset == catalog.NoChange {
		return nil
	}
	positions := make([]int, len(news))
	for i := range positions {
		positions[i] = i
	}
	hadNone, isSet := len(olds) == 0, facts != nil && facts.Nesting == catalog.BlockSet
	if isSet {
		olds, positions = e.withoutEqual(at, olds, news)
	}
	for i, position := range positions {
		here, block := at.index(position), news[position]
		if i >= len(olds) {
			causes = append(causes, e.ofCount(here, nil, block, hadNone)...)
			continue
		}
		found := e.ofPair(here, olds[i], block)
		if isSet && len(found) > 0 && e.schema.Legacy {
			// To the SDK, an element of a set that differs is another element, with all of its arguments new.
			found[0].Effect = max(found[0].Effect, min(worstOf(e.ofBlock(here, &blockValues{}, block)), catalog.MayReplace))
		}
		causes = append(causes, found...)
	}
	for i := len(positions); i < len(olds); i++ {
		causes = append(causes, e.ofCount(at.index(len(news)+i-len(positions)), olds[i], nil, false)...)
	}
	return causes
}

func worstOf(causes []Cause) (worst catalog.Effect) {
	for _, cause := range causes {
		worst = max(worst, cause.Effect)
	}
	return worst
}

// withoutEqual returns the old elements of a set that no new one equals, and the positions of the new ones that equal no old one.
func (e *effects) withoutEqual(at place, olds, news []*blockValues) (gone []*blockValues, added []int) {
	matched := make([]bool, len(olds))
	for position, block := range news {
		equals := func(i int) bool { return len(e.ofPair(at, olds[i], block)) == 0 }
		match := -1
		// Most elements stay near their position.
		for n := 0; match < 0 && n < len(olds); n++ {
			if i := (position + n) % len(olds); equals(i) {
				match = i
			}
		}
		if match < 0 {
			added = append(added, position)
		} else {
			matched[match] = true
		}
	}
	for i, old := range olds {
		// A set holds two blocks that are the same only once.
		if !matched[i] && !slices.ContainsFunc(news, func(block *blockValues) bool { return len(e.ofPair(at, old, block)) == 0 }) {
			gone = append(gone, old)
		}
	}
	return gone, added
}

func (e *effects) ofPair(at place, before, after *blockValues) []Cause {
	causes := e.ofBlock(at, before, after)
	if !before.guard.Equal(after.guard) || after.guard.Has(term.AnyPending) {
		counted := slices.Concat(e.ofCount(at, before, nil, false), e.ofCount(at, nil, after, false))
		causes = append(causes, Cause{Argument: at.path, Before: before.value(), After: after.value(), Effect: worstOf(counted)})
	}
	if !after.guard.Equal(term.True) || !before.guard.Equal(term.True) {
		return undecided(causes)
	}
	return causes
}

// ofCount returns the cause of a nested block that comes or goes. The side that lacks it is nil.
func (e *effects) ofCount(at place, before, after *blockValues, first bool) []Cause {
	facts, cause := e.schema.Attribute(at.key), Cause{Argument: at.path, Before: term.Null, After: term.Null, Verdict: Different}
	var inner []Cause
	if after != nil {
		cause.After, inner = after.value(), e.ofBlock(at, &blockValues{}, after)
	} else {
		cause.Before, inner = before.value(), e.ofBlock(at, before, &blockValues{})
	}
	if block := cmp.Or(after, before); block.isWritten() {
		cause.start = func() Start { return startOfBlock(block.body.Block, after == nil) }
	}
	if facts == nil {
		return []Cause{cause}
	}
	if cause.Effect = facts.Unset; after != nil || facts.Unset == catalog.NoChange {
		cause.Effect = facts.Set
	}
	for _, argument := range inner {
		if argument.Verdict != Different {
			argument.Effect = min(argument.Effect, catalog.MayReplace)
		}
		if argument.Effect >= catalog.MayReplace {
			cause.Effect = max(cause.Effect, argument.Effect)
		}
	}
	// The provider fills in such a block where none is written, and may ignore one that says nothing.
	filledIn := first && (facts.Computed || facts.Unset == catalog.NoChange)
	saysNothing := e.schema.Legacy && !slices.ContainsFunc(inner, func(c Cause) bool { return c.Verdict == Different })
	if filledIn || (facts.Normalised && (first || after == nil)) || saysNothing || cause.Before.Kind == term.Cond || cause.After.Kind == term.Cond {
		cause.Verdict = Undecided
	}
	if cause.Effect == catalog.NoChange {
		return nil
	}
	return []Cause{cause}
}

func undecided(causes []Cause) []Cause {
	for i := range causes {
		causes[i].Verdict, causes[i].Case = Undecided, nil
	}
	return causes
}
