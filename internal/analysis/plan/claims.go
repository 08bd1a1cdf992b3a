package plan

import (
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
)

// claimIndex finds the instances that claim an object, without comparing it with all.
type claimIndex struct {
	*matcher
	byObject map[uint64][]*eval.Instance
	// byName serves stored objects, of which only single attributes compare.
	byName map[storedName][]*eval.Instance
}

type storedName struct {
	namespace string
	value     uint64
}

func (m *matcher) indexClaims(instances []*eval.Instance) *claimIndex {
	index := &claimIndex{m, map[uint64][]*eval.Instance{}, map[storedName][]*eval.Instance{}}
	for _, instance := range instances {
		claim := m.now.Claim(instance)
		if claim == nil {
			continue
		}
		index.byObject[claim.Object.Hash()] = append(index.byObject[claim.Object.Hash()], instance)
		hashes := []uint64{0}
		if at := tellingPart(claim.Type); at >= 0 {
			part := claim.Parts[at]
			hashes = slices.Compact([]uint64{part.Value.Hash(), identity.Spell(claim.Type.Key[at], part.Written).Hash()})
		}
		for _, hash := range hashes {
			name := storedName{claim.Type.Namespace, hash}
			index.byName[name] = append(index.byName[name], instance)
		}
	}
	return index
}

// tellingPart returns the position of the last part of a key that must be set, or -1.
func tellingPart(facts *catalog.Type) int {
	for at, spec := range slices.Backward(facts.Key) {
		if !spec.Optional && !spec.OneOf && !spec.HasDefault {
			return at
		}
	}
	return -1
}

// claimants returns the instances that provably claim an object.
func (x *claimIndex) claimants(object Object) []*eval.Instance {
	if object.Address.IsModule() {
		return nil
	}
	var found []*eval.Instance
	if facts := identity.CatalogOf(x.now.Config).Lookup(object.Address.Last().Type); facts != nil && object.Stored != nil {
		name := storedName{namespace: facts.Namespace}
		if at := tellingPart(facts); at >= 0 {
			if value, ok := object.Stored.Attr(facts.Key[at].Path); ok {
				name.value = identity.Spell(facts.Key[at], term.FromValue(value)).Hash()
			}
		}
		found = x.byName[name]
	}
	if len(found) == 0 && object.Instance != nil {
		if old, _ := identity.Of(object.Instance); old != nil {
			found = x.byObject[old.Object.Hash()]
		}
	}
	return slices.DeleteFunc(slices.Clone(found), func(instance *eval.Instance) bool { return x.compare(object, instance) != Same })
}

// compare says whether an instance claims an object. Where a state does not settle it, the committed block may.
func (m *matcher) compare(object Object, instance *eval.Instance) Verdict {
	claim := m.now.Claim(instance)
	verdict := object.Compare(claim)
	if verdict == Undecided && object.Stored != nil && object.Instance != nil {
		return Object{Address: object.Address, Instance: object.Instance}.Compare(claim)
	}
	return verdict
}

// otherProvider reports whether a state names another provider configuration than the claim uses.
func (o Object) otherProvider(claim *identity.Claim) bool {
	_, stored, named := strings.Cut(o.Stored.Provider, `"]`)
	stored, _, _ = strings.Cut(strings.TrimPrefix(stored, "."), "[")
	_, alias, _ := strings.Cut(claim.Instance.Provider().Ref, ".")
	return named && stored != alias
}
