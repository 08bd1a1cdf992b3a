package imports

import (
	"regexp"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// IfExists imports an object only where a data source lists it. Elsewhere the plan creates it.
type IfExists struct{}

func (IfExists) check(types *catalog.Catalog, resourceType string) error {
	if err := checkImportable(types, resourceType); err != nil {
		return err
	}
	if catalog.ListingOf(resourceType) == nil {
		return refactor.Refuse("--if-exists needs a data source that lists objects by name and does not fail if there are none, "+
			"and none is known for %s. Import it where it exists, without --if-exists", resourceType)
	}
	return nil
}

func (IfExists) find(w *writer, p printer, instance *eval.Instance) (finder, error) {
	listing, facts := catalog.ListingOf(instance.Decl.Step.Type), w.Catalog.Lookup(instance.Decl.Step.Type)
	template := facts.Import
	if listing.Name != nil {
		template = listing.Name
	}
	value, why := identity.Speller{Setting: p.setting}.Fill(instance, template)
	if value == nil {
		return finder{}, refactor.Refuse("%s, and there is no name to look for", why)
	}
	body, ok := providerArgument(instance.Provider(), listing.DataSource)
	if !ok {
		return finder{}, refactor.Refuse("the root module cannot name its provider configuration, which a data source would need")
	}
	step, declaration := p.reserve(listing.DataSource, listingName(instance), body+listingArguments(p, listing, instance, w.requireOne() == nil))
	p.declare(declaration)
	fill := strings.NewReplacer("DATA", step.String(), "VALUE", valueMark).Replace
	id := valueMark
	if listing.ID != "" {
		id = fill(listing.ID)
	}
	format := p.print(identity.WithRegion(instance, p.verbatim(id, "")))
	return finder{value, identity.IsNamed(instance, template), conversion{fill(listing.Test), format, listing.Name != nil}}, nil
}

// listingName names a data source after the resource, or after its module if the resource's name says nothing.
func listingName(instance *eval.Instance) string {
	name := instance.Decl.Step.Name
	if call := instance.Scope.Call; call != nil && (name == "this" || name == "main" || name == "default") {
		return call.Decl.Step.Name
	}
	return name
}

// listingArguments says where to look. It narrows the list only for a resource that has one instance, with a known name.
func listingArguments(p printer, listing *catalog.Listing, instance *eval.Instance, alone bool) string {
	var lines strings.Builder
	for _, argument := range listing.Arguments {
		value, _ := identity.Speller{}.Fill(instance, argument.Value)
		text, known := value.AsString()
		if !known || value.Has(term.Hidden) || (!alone && len(argument.Value.Args()) > 0) {
			continue
		}
		if strings.HasSuffix(argument.Name, "_regex") {
			text = "^" + regexp.QuoteMeta(text) + "$"
		}
		lines.WriteString(argument.Name + " = " + address.Quote(text) + "\n")
	}
	if region := identity.OwnRegion(instance); !region.IsNull() {
		lines.WriteString("region = " + p.print(region) + "\n")
	}
	if project := instance.Arg("project").Assume(instance.Guard); !project.IsNull() && strings.HasPrefix(listing.Type, "google_") {
		lines.WriteString("project = " + p.print(project) + "\n")
	}
	return lines.String()
}
