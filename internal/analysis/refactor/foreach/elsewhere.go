package foreach

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// rewriteTests rewrites the references in the module's test files, which validate does not check.
func (w *writer) rewriteTests() {
	var names []string
	for _, member := range w.members {
		names = append(names, member.Decl.Step.Name)
	}
	files, err := refactor.TestFiles(w.project.Tree, w.module, names...)
	w.err = cmp.Or(w.err, err)
	for _, file := range files {
		for _, block := range file.Body.Blocks {
			// A run with a module block tests another module.
			if block.Block("module") == nil {
				block.Walk(w.replacing(func(edit source.Edit) { w.draft.Replace(edit.Range, edit.Text) }))
			}
		}
	}
}

// rewriteCallersImports re-keys the import blocks of roots that reach a member through module calls.
func (w *writer) rewriteCallersImports() {
	done := map[source.Range]string{}
	lists := map[*eval.Scope]*term.Term{}
	for _, s := range w.sites {
		if s.scope.Call == nil || !s.forced {
			continue
		}
		for _, block := range s.d.Top.Module.Imports {
			to := block.Attr("to")
			if to == nil || !w.reaches(to, s.scope.Address()) {
				continue
			}
			old, err := to.Address()
			if err != nil || to.JSON {
				w.refuse("the import at %s computes the address of an instance of this block. Apply it, delete it, and convert then", w.project.Tree.Where(to.Range))
				continue
			}
			now := w.relocate(s.d.Deployment, old, lists)
			if earlier, seen := done[to.Range]; (seen && earlier != now.String()) || now.Equal(old) {
				w.refuse("the import at %s needs the key of %s written out, and no one key is known for it. Remove or change it first", w.project.Tree.Where(to.Range), old)
			} else if !seen {
				w.draft.Replace(to.ExprRange(), now.String())
			}
			done[to.Range] = now.String()
		}
	}
}

// reaches reports whether an import's target leads through a member in a module at this path, whatever its keys.
func (w *writer) reaches(to *config.Attr, module address.Address) bool {
	names := targetNames(to.Expr)
	for _, member := range w.members {
		var want []string
		for _, step := range module.Join(member.Decl.Step) {
			if step.Mode == address.Module {
				step.Type = "module"
			}
			want = append(want, step.Type, step.Name)
		}
		if len(names) >= len(want) && slices.Equal(names[:len(want)], want) {
			return true
		}
	}
	return false
}

// targetNames returns the names in an address whose keys may be expressions.
func targetNames(expr hclsyntax.Expression) []string {
	var names []string
	switch e := expr.(type) {
	case *hclsyntax.IndexExpr:
		return targetNames(e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		names = targetNames(e.Source)
		for i := range e.Traversal {
			names = append(names, address.NameAt(e.Traversal, i))
		}
	case *hclsyntax.ScopeTraversalExpr:
		for i := range e.Traversal {
			names = append(names, address.NameAt(e.Traversal, i))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
