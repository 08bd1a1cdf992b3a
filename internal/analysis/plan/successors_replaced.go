package plan

import (
	"regexp"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// wouldKeep is false where a moved block would save nothing, since the successor needs another object anyway.
func (m *matcher) wouldKeep(l orphan, successor *eval.Instance, followed, keptLabel bool) bool {
	if l.placement != nil && l.at.IsModule() {
		return !m.hasOtherName(l.Instance, successor)
	} else if l.at.IsModule() {
		return followed || !m.claimsOther(l, successor)
	}
	old, _ := identity.Of(l.Instance)
	schema, _ := identity.SchemaOf(successor)
	if now := identity.IndexOf(m.now.Deployment).ClaimOf(successor); old != nil && now != nil && (!followed || !renamesInPlace(schema, old, now)) {
		verdict := l.Compare(now)
		if verdict == Different || (verdict == Undecided && !keptLabel && (!followed || !slices.Equal(wordsIn(old.Object), wordsIn(now.Object)))) {
			return false
		}
	}
	if term.Differ(l.Instance.Provider().Setting("region"), successor.Provider().Setting("region")) {
		return false
	}
	return !slices.ContainsFunc(Object{Instance: l.Instance}.Differences(successor), func(c Cause) bool {
		facts := schema.Attribute(c.SchemaPath())
		return facts != nil && facts.Edit == catalog.Replaces && !c.Before.IsNull() && !c.After.IsNull() &&
			(c.Verdict == Different || m.refersToOrphan(c.Before)) && Ignores(successor.Decl, c.Argument) == address.No
	})
}

// nameInput matches the inputs by which modules name what they make.
var nameInput = regexp.MustCompile(`^((\w+_)?(name|name_prefix|identifier)|bucket)$`)

// hasOtherName reports whether two calls spell such an input with other words.
func (m *matcher) hasOtherName(old, now *eval.Instance) bool {
	for name, values := range m.entriesOf(old) {
		if was, is := values[name], m.entriesOf(now)[name][name]; was != nil && is != nil && nameInput.MatchString(name) {
			if before, after := wordsIn(was), wordsIn(is); len(before) > 0 && len(after) > 0 && !slices.Equal(before, after) {
				return true
			}
		}
	}
	return false
}

// renamesInPlace reports whether an object gets from one claim of its type to another by an update.
func renamesInPlace(schema *catalog.Schema, old, now *identity.Claim) bool {
	return slices.EqualFunc(old.Scope, now.Scope, func(a, b identity.Part) bool { return a.Value.Equal(b.Value) }) &&
		slices.EqualFunc(old.Parts, now.Parts, func(a, b identity.Part) bool {
			facts := schema.Attribute(a.Name)
			return a.Value.Equal(b.Value) || (facts != nil && facts.Edit == catalog.Updates)
		})
}

// refersToOrphan reports whether a value holds a computed attribute of a resource that is destroyed.
func (m *matcher) refersToOrphan(value *term.Term) bool {
	return value.Contains(func(t *term.Term) bool {
		owner, ok := t.Owner().(*eval.Instance)
		return ok && owner.Decl.Step.Mode == address.Managed && Holder(m.now.Deployment, owner.KnownAs()) == nil
	})
}
