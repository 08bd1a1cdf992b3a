package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
)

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
		e.alignPossiblyEqual(at, olds, news, positions)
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
			if worstOf(e.ofBlock(here, &blockValues{}, block)) >= catalog.MayReplace {
				found[0].Effect = max(found[0].Effect, catalog.MayReplace)
			}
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

// alignPossiblyEqual reorders the old elements of a set, so that a new one is compared with one that it may equal.
// A state lists them in its own order, and perhaps in another spelling.
func (e *effects) alignPossiblyEqual(at place, olds, news []*blockValues, positions []int) {
	aligned := make([]bool, len(olds))
	for i, position := range positions[:min(len(positions), len(olds))] {
		for n := 0; n < len(olds) && !aligned[i]; n++ {
			if j := (i + n) % len(olds); !aligned[j] && !slices.ContainsFunc(e.ofPair(at, olds[j], news[position]), isDifferent) {
				olds[i], olds[j], aligned[i] = olds[j], olds[i], true
			}
		}
	}
}

func isDifferent(cause Cause) bool { return cause.Verdict == Different }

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
	filledIn := first && !e.stored && (facts.Computed || facts.Unset == catalog.NoChange)
	saysNothing := e.schema.Legacy && !slices.ContainsFunc(inner, isDifferent)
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
