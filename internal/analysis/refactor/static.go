package refactor

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// checkModules makes the checks that need no values, on the modules that the edit changes.
func checkModules(before, after *project.Root) error {
	for _, edited := range after.Modules {
		at := slices.IndexFunc(before.Modules, func(m *config.Module) bool { return m.Dir == edited.Dir })
		if at < 0 || before.Modules[at] == edited {
			continue
		}
		if err := RequireWhole(before.Tree, before.Modules[at]); err != nil {
			return err
		}
		for _, file := range edited.Files {
			if len(file.Problems) > 0 {
				return Refuse("the edit would not parse in %s: %s", after.Tree.Rel(file.Source.Path), file.Problems[0].Message)
			}
		}
		known := undeclared(before.Modules[at])
		for name, place := range undeclared(edited) {
			if _, old := known[name]; !old {
				return Refuse("the edit would leave a reference to %s, which is not declared, in %s", name, after.Tree.Rel(place.File.Path))
			}
		}
	}
	return nil
}

// RequireWhole refuses a module that has a part which did not load: it may hold what an edit has to change.
func RequireWhole(tree *source.Tree, module *config.Module) error {
	for _, file := range module.Files {
		if len(file.Problems) > 0 {
			return Refuse("%s does not load, and may hold something that has to change too. Mend it first: %s",
				tree.Where(file.Problems[0].Range), file.Problems[0].Message)
		}
	}
	for _, decl := range module.Decls {
		for _, label := range decl.Labels {
			if !hclsyntax.ValidIdentifier(label) {
				return Refuse("the label %q at %s is no valid name, so no address can refer to its block. Mend it first", label, tree.Where(decl.Header))
			}
		}
	}
	return nil
}

// undeclared returns the references of a module that nothing in it declares.
func undeclared(module *config.Module) map[string]source.Range {
	found := map[string]source.Range{}
	module.Walk(func(site config.Site) bool {
		traversal, isReference := site.Reference()
		if !isReference || !site.IsEvaluated() {
			return true
		}
		root, name := traversal.RootName(), address.NameAt(traversal, 1)
		step, _, isBlock := site.Target()
		switch {
		case root == "local" && module.Locals[name] == nil, root == "var" && module.Variables[name] == nil:
			found[root+"."+name] = site.Range()
		case isBlock && module.Decl(step) == nil:
			found[step.String()] = site.Range()
		}
		return true
	})
	return found
}
