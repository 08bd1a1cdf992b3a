package catalog_test

import (
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis/catalog"
)

func TestAliasesHaveKeysOfEqualLength(t *testing.T) {
	c := catalog.Builtin()
	for _, name := range c.Names() {
		alias := c.Lookup(name)
		if target := c.Lookup(alias.Namespace); target == nil || target.Namespace != target.Name || len(target.Key) != len(alias.Key) {
			t.Errorf("%s does not match %s", name, alias.Namespace)
		}
	}
}
