package plan

import (
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
)

// Claimants returns the instances of a deployment that provably claim the object.
func (o Object) Claimants(d *eval.Deployment) []*eval.Instance {
	if o.Address.IsModule() {
		return nil
	}
	var candidates []*identity.Claim
	index := identity.IndexOf(d)
	if facts := identity.CatalogOf(d.Config).Lookup(o.Address.Last().Type); facts != nil && o.Stored != nil {
		candidates = index.Named(facts, *o.Stored)
	}
	if len(candidates) == 0 && o.Instance != nil {
		old, _ := identity.Of(o.Instance)
		candidates = index.On(old)
	}
	var found []*eval.Instance
	for _, claim := range candidates {
		if o.Compare(claim) == Same {
			found = append(found, claim.Instance)
		}
	}
	return found
}

// ClaimedBy says whether an instance claims the object.
func (o Object) ClaimedBy(instance *eval.Instance) Verdict {
	return o.Compare(identity.IndexOf(instance.Scope.Deployment).ClaimOf(instance))
}

// otherProvider reports whether a state names another provider configuration than the claim uses.
func (o Object) otherProvider(claim *identity.Claim) bool {
	_, stored, named := strings.Cut(o.Stored.Provider, `"]`)
	stored, _, _ = strings.Cut(strings.TrimPrefix(stored, "."), "[")
	_, alias, _ := strings.Cut(claim.Instance.Provider().Ref, ".")
	return named && stored != alias
}
