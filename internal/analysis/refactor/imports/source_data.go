package imports

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/references"
)

// fromData takes the ID from a data source of the root.
type fromData struct {
	step address.Step
	// path leads from the data source to the ID. It is empty if the data source is of the resource's type.
	path hcl.Traversal
}

// FromData returns the source that data.TYPE.NAME stands for. A key and the path of an attribute may follow.
func FromData(reference string) (Source, error) {
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(reference), "", hcl.InitialPos)
	step, length, ok := address.LeadingStep(traversal)
	if diags.HasErrors() || !ok || step.Mode != address.Data {
		return nil, fmt.Errorf("--from takes a data source of the root module, as in data.aws_vpc.found, and %q is none", reference)
	}
	path := traversal[length:]
	if len(path) > 0 {
		if index, isIndex := path[0].(hcl.TraverseIndex); isIndex {
			if step.Key, ok = address.KeyOf(index.Key); !ok {
				return nil, fmt.Errorf("the key in %q is neither a string nor an index", reference)
			}
			path = path[1:]
		}
	}
	return fromData{step, path}, nil
}

func (f fromData) check(types *catalog.Catalog, resourceType string) error {
	if facts := types.Lookup(resourceType); f.step.Type != resourceType && len(f.path) == 0 && (facts == nil || facts.Namespace != f.step.Type) {
		return refactor.Refuse("%s is of another type. Name the attribute that holds the ID, as in --from %s.id", f.step, f.step)
	}
	return checkImportable(types, resourceType)
}

func (f fromData) find(w *writer, p printer, instance *eval.Instance) (finder, error) {
	decl := w.Top.Module.Decl(f.step)
	if decl == nil {
		return finder{}, refactor.Refuse("%s is not declared in the root module, and an import block can read no other module's data sources", f.step.Block())
	}
	if err := f.checkOrder(w, decl, instance); err != nil {
		return finder{}, err
	}
	found := p.verbatim(f.step.String(), "")
	switch repeat := decl.Repeat(); {
	case repeat != address.NoKey && f.step.Key.Kind == address.NoKey && repeat == instance.Decl.Repeat() && instance.Scope.Call == nil:
		if err := f.checkKeys(w, decl, instance.Decl); err != nil {
			return finder{}, err
		}
		found = found.Index(instance.KeyTerm)
	case repeat != f.step.Key.Kind:
		return finder{}, refactor.Refuse("%s names no instance of the data source: its key must match the block's count or for_each", f.step)
	default:
		if err := w.requireOne(); err != nil {
			return finder{}, err
		}
	}
	if len(f.path) == 0 {
		found = found.Attr(catalog.IDAttribute(f.step.Type))
	}
	for _, step := range f.path {
		if index, isIndex := step.(hcl.TraverseIndex); isIndex {
			found = found.Index(term.FromValue(index.Key))
		} else {
			found = found.Attr(step.(hcl.TraverseAttr).Name)
		}
	}
	return finder{value: identity.WithRegion(instance, found)}, nil
}

// checkKeys refuses a data source that lacks an instance for one of the resource's.
func (f fromData) checkKeys(w *writer, data, resource *config.Decl) error {
	for _, d := range w.all {
		for _, instance := range d.InstancesAt(address.Address{resource.Step}) {
			if at := (address.Address{data.Step.WithKey(instance.Key)}); instance.Key != address.AnyKey && plan.Holder(d.Deployment, at) == nil {
				return refactor.Refuse("in %s there is no %s to take the ID of %s from", d.Label(), at, instance.Address())
			}
		}
	}
	return nil
}

// checkOrder notes what has to be applied before the data source can be read.
func (f fromData) checkOrder(w *writer, decl *config.Decl, instance *eval.Instance) error {
	var names []string
	for _, needed := range prerequisites(w.Top.Module, references.Of(w.Top.Module).In(decl.Block)) {
		if needed == instance.Decl {
			return refactor.Refuse("%s depends on the resource itself, so it cannot be read before the import", f.step)
		}
		names = append(names, needed.Step.String())
	}
	if slices.Sort(names); len(names) > 0 {
		w.note("%s depends on %s, which must be applied first (terraform apply -target=%s). Delete the import block once it has been applied, "+
			"or the plan fails whenever that changes.", f.step, rules.List(names), names[0])
	}
	return nil
}
