package plan

import (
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
	// stored is set if the older side is a state's, whose JSON has lost the types.
	stored bool
	// identity may be nil.
	identity *catalog.Type
	// sensitive is what the schema marks.
	sensitive term.Paths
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
		if cause.Verdict, cause.Effect, cause.onlyMarks = Different, catalog.Updates, true; e.stored || (before.Has(term.Secret) && after.Has(term.Secret)) {
			// The schema may mark it anyway.
			cause.Verdict = Undecided
		}
		return cause, (!e.stored || e.hasStoredMarks(at)) && !before.IsNull() && !after.IsNull() && !e.sameMarks(before, after)
	}
	switch {
	case facts == nil:
	case now.Has(term.Unread) && now.Equal(old) && cause.Verdict == Undecided && !e.names(at.key):
		// Most edits of a call leave the outputs of a module that cannot be seen as they are, unless it is there to make names.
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
	case after.IsNull() && facts.Unset == catalog.NoChange:
		cause.Effect = catalog.NoChange
	default:
		if cause.Effect = facts.EffectOf(knownValue(old), knownValue(now), e.sibling); old.IsNull() && facts.Computed && now.Pending() != term.Pending {
			// The provider may have chosen just that value.
			cause.Verdict = Undecided
		}
	}
	if facts != nil && facts.ByHook && now.Has(term.AnyPending) {
		cause.Effect = min(cause.Effect, catalog.MayReplace)
	}
	if cause.findCase(); cause.Case != nil && facts != nil && facts.Normalised && compareNormalised(cause.Before, cause.After) != Different {
		cause.Case = nil
	}
	return cause, cause.Effect != catalog.NoChange
}

func (e *effects) sameMarks(before, after *term.Term) bool {
	if e.stored {
		return before.Has(term.Sensitive) == after.Has(term.Sensitive)
	}
	return sameMarks(before, after)
}

// names reports whether an argument is the object's own name, and not the ID of its parent.
func (e *effects) names(key string) bool {
	return e.identity != nil && e.identity.Part(key) != nil && !e.identity.Part(key).Parent && !strings.HasSuffix(key, "_id") && !strings.HasSuffix(key, "arn")
}

// hasStoredMarks reports whether the marks that a state has for an argument are those of the files that were applied.
func (e *effects) hasStoredMarks(at place) bool {
	return e.schema != nil && !strings.Contains(at.key, ".") && len(e.sensitive.Below(at.key)) == 0
}

// asPlanned converts a value to its argument's type, and fills in the default.
func (e *effects) asPlanned(value *term.Term, facts *catalog.Attribute) *term.Term {
	if facts == nil || facts.Type == cty.NilType || facts.Type == cty.DynamicPseudoType {
		if facts == nil || (e.stored && facts.Type == cty.NilType) {
			return AsStored(value).Unmarked(term.Sensitive)
		} else if e.stored {
			return withoutTypes(value).Unmarked(term.Sensitive)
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
	case verdict == Different && facts != nil && facts.Spelling == catalog.CaseAndSpaces && old.IsString() && now.IsString() && pending == 0 && facts.MayEqual(old.Value(), now.Value()):
		return Same
	case verdict != Same && facts != nil && facts.MayEqual(knownValue(old), knownValue(now)):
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
	return knownValue(e.asPlanned(e.resource.at(path), e.schema.Attribute(path)))
}

func knownValue(value *term.Term) cty.Value {
	if value.IsCall(unorderedSet) {
		value = term.NewTuple(value.Args...)
	}
	if !value.Known() || value.Has(term.AnyPending) {
		return cty.DynamicVal
	}
	return value.Value()
}
