package moves

import "github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"

// keyChecker finds the statements that miss silently because a key does not fit its block.
// Old blocks describe old configurations, so whatever the other blocks explain is left alone.
type keyChecker struct {
	*checker
	// former holds the ways in which the statements show that module calls once repeated.
	former map[repetition]bool
	cyclic map[*statement]bool
}

type repetition struct {
	call string
	kind address.KeyKind
}

func repetitionOf(a address.Address) repetition {
	return repetition{a.Static().String(), a.Last().Key.Kind}
}

func newKeyChecker(c *checker) *keyChecker {
	k := &keyChecker{checker: c, former: map[repetition]bool{}, cyclic: map[*statement]bool{}}
	for _, cycle := range c.cycles {
		for _, m := range cycle {
			k.cyclic[m] = true
		}
	}
	for _, m := range c.moves {
		for n := len(m.Module) + 1; n <= len(m.source); n++ {
			from := m.source[:n]
			rekeyed := n <= len(m.target) && from.Static().Equal(m.target[:n].Static())
			if from.IsModule() && (rekeyed || n == len(m.source)) {
				k.former[repetitionOf(from)] = true
			}
		}
		for n := len(m.Module) + 1; n <= len(m.target) && m.target[:n].IsModule(); n++ {
			k.former[repetitionOf(m.target[:n])] = true
		}
	}
	return k
}

func (k *keyChecker) check(a applied) {
	if len(k.kinds[a.statement]) > 0 || k.cyclic[a.statement] || a.to.Last().Mode == address.Data {
		return
	}
	if _, declared := k.config.Block(a.to.Static()); declared == address.No {
		return
	}
	if kind, at := k.misfitTarget(a); at != nil {
		if !k.carriedOn(a, at) {
			k.report(kind, a, at)
		}
	} else if at := k.misfitSource(a); at != nil {
		k.report(MissingModuleKey, a, at)
	}
}

// misfit reports whether the final key of an address is of a kind that its block cannot have,
// and whether that is because one of the two has no key at all.
func (k *keyChecker) misfit(a address.Address) (wrong, missing bool) {
	repeat, declared := k.config.Block(a.Static())
	kind := a.Last().Key.Kind
	if declared != address.Yes || repeat == kind || repeat == address.UnknownKey {
		return false, false
	}
	if k.openTofu && a.IsModule() {
		if _, implicit := k.impliedKey(a); implicit != address.No {
			return false, false
		}
	}
	return true, repeat == address.NoKey || kind == address.NoKey
}

// misfitTarget returns the destination up to its first key that does not fit, or nil.
func (k *keyChecker) misfitTarget(a applied) (ProblemKind, address.Address) {
	for n := len(a.Module) + 1; n < len(a.to); n++ {
		if wrong, missing := k.misfit(a.to[:n]); missing {
			return MissingModuleKey, a.to[:n:n]
		} else if wrong {
			return WrongKeyKind, a.to[:n:n]
		}
	}
	if wrong, _ := k.misfit(a.to); wrong && !a.whole {
		return WrongKeyKind, a.to
	}
	return WrongKeyKind, nil
}

// misfitSource returns the source up to a module call whose key is missing or needless,
// unless a statement shows that the call once had that form.
func (k *keyChecker) misfitSource(a applied) address.Address {
	for n := len(a.Module) + 1; n < len(a.from); n++ {
		if k.former[repetitionOf(a.from[:n])] {
			return nil
		}
		if _, missing := k.misfit(a.from[:n]); missing {
			return a.from[:n:n]
		}
	}
	return nil
}

// carriedOn reports whether another statement takes on some of what a move delivers,
// from the misfit key at.
func (k *keyChecker) carriedOn(a applied, at address.Address) bool {
	delivered := a.to
	if a.whole {
		delivered = a.to.WithKey(address.AnyKey)
	}
	carried := false
	note := func(m *statement) {
		// A block inside the misfit module instance leaves its objects in there.
		carried = carried || m != a.statement && len(m.Module) < len(at)
	}
	k.sources.around(delivered, note)
	k.sources.within(delivered, note)
	return carried
}
