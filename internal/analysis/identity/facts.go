package identity

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
)

// CatalogOf returns the catalogue that a root was loaded with.
func CatalogOf(root *eval.Config) *catalog.Catalog { return root.Types.(*catalog.Catalog) }

// FactsOf returns what the catalogue says of an instance's type, or nil.
func FactsOf(instance *eval.Instance) *catalog.Type {
	return CatalogOf(instance.Scope.Deployment.Config).Lookup(instance.Decl.Step.Type)
}
