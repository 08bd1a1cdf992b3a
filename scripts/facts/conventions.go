package main

import (
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
)

// applyConventions states what a provider does alike for all its types.
func applyConventions(provider string, r *resource) {
	switch provider {
	case "aws":
		// Without a region of its own an object is in the provider's, which may be the same.
		if region := r.children["region"]; region != nil && strings.HasPrefix(region.description, "Region where this resource will be") {
			region.setEffects(catalog.Replaces, catalog.MayReplace, catalog.MayReplace)
			region.UnknownOnCreate, region.UnknownOnUpdate = catalog.Never, catalog.Never
		}
		if all := r.children["tags_all"]; all != nil {
			all.UnknownOnCreate, all.UnknownOnUpdate = catalog.Sometimes, catalog.Sometimes
		}
	case "google":
		// A hook copies labels and annotations into attributes that have the flag.
		for _, name := range []string{"labels", "annotations"} {
			if own, all := r.children[name], r.children["effective_"+name]; own != nil && all != nil && all.forceNew {
				own.setEffects(catalog.Replaces, catalog.Replaces, catalog.Replaces)
			}
		}
	}
}
