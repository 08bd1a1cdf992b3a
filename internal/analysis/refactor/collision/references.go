package collision

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// refersTo reports whether a site is an evaluated reference to a block.
func refersTo(site config.Site, step address.Step) bool {
	target, _, ok := site.Target()
	return ok && target == step && site.IsEvaluated()
}

// redirect points the references to the dropped block at the kept one. Those in the kept block are releaseDependency's.
func (h forgetting) redirect(draft *refactor.Draft, sameKeys bool) (err error) {
	module, tree := h.dropped.node.Module, h.project.Tree
	if err := h.checkImportsFromAbove(); err != nil {
		return err
	}
	keptIsImported := slices.ContainsFunc(module.Imports, func(b *config.Block) bool { return h.together() && imports(b, h.kept.Step) })
	module.Walk(func(site config.Site) bool {
		top := site.Blocks[0]
		switch {
		case err != nil || !refersTo(site, h.dropped.Step) || top == h.dropped.Block || top == h.kept.Block:
		case site.Attr.JSON:
			err = refactor.Refuse("%s refers to %s in JSON, which is not edited", tree.Where(site.Range()), h.dropped.path)
		case top.Type == "import" && site.Attr.Name == "to" && keptIsImported:
			draft.Delete(top.Range)
		case !h.together():
			err = refactor.Refuse("%s refers to %s, and cannot reach %s in another module", tree.Where(site.Range()), h.dropped.path, h.kept.path)
		case !sameKeys && site.Attr.Name != "depends_on":
			err = refactor.Refuse("%s refers to %s, whose instances have other keys than those of %s", tree.Where(site.Range()), h.dropped.path, h.kept.path)
		case !sameKeys && len(traversalOf(site)) > 2:
			draft.Replace(site.Range(), h.kept.Step.String())
		default:
			traversal := traversalOf(site)
			draft.Replace(site.Attr.RangeOf(hcl.RangeBetween(traversal[0].SourceRange(), traversal[1].SourceRange())), h.kept.Step.String())
		}
		return true
	})
	return err
}

func traversalOf(site config.Site) hcl.Traversal {
	traversal, _ := site.Reference()
	return traversal
}

func imports(block *config.Block, step address.Step) (found bool) {
	block.Walk(func(site config.Site) bool {
		found = found || (site.Attr.Name == "to" && refersTo(site, step))
		return true
	})
	return found
}

func (h forgetting) importsEither(block *config.Block) bool {
	return imports(block, h.kept.Step) || imports(block, h.dropped.Step)
}

// checkImportsFromAbove refuses if a root imports into the dropped block of a child module.
func (h forgetting) checkImportsFromAbove() error {
	for _, root := range h.project.Layout.RootsOf(h.dropped.node.Module.Dir) {
		for _, block := range h.project.Module(root.Dir).Imports {
			to := block.Attr("to")
			if to == nil || root.Dir == h.dropped.node.Module.Dir {
				continue
			}
			if text := to.ExprRange().Text() + "["; strings.Contains(text, "."+h.dropped.Step.String()+"[") {
				return refactor.Refuse("the import block at %s leads to %s. Delete it first", h.project.Tree.Where(block.Header), h.dropped.path)
			}
		}
	}
	return nil
}

// releaseDependency takes the dropped block out of the kept block's depends_on, and adds others to it.
// It refuses if the kept block needs the dropped one in any other way, since it would then need itself.
func (h forgetting) releaseDependency(draft *refactor.Draft, added []string) error {
	if !h.together() {
		return nil
	}
	if err := h.checkNoCycle(h.kept); err != nil {
		return err
	}
	attr := h.kept.Attr("depends_on")
	current := dependencies(attr, address.Step{})
	wanted := dependencies(attr, h.dropped.Step)
	for _, dependency := range added {
		if !slices.Contains(wanted, dependency) {
			wanted = append(wanted, dependency)
		}
	}
	if slices.Equal(current, wanted) {
		return nil
	}
	if err := h.kept.editable(); err != nil {
		return err
	}
	list := "[" + strings.Join(wanted, ", ") + "]"
	switch {
	case attr == nil:
		appendTo(draft, h.kept.Block, "depends_on = "+list)
	case strings.ContainsAny(attr.ExprRange().Text(), "#/"):
		return refactor.Refuse("the depends_on of %s has to change, and its comments would be lost. Make it %s first", h.kept.path, list)
	case len(wanted) == 0:
		draft.Delete(attr.Range)
	default:
		draft.Replace(attr.ExprRange(), list)
	}
	return nil
}

// dependencies returns the elements of a depends_on as written, but for those that name one block.
func dependencies(attr *config.Attr, except address.Step) []string {
	if attr == nil {
		return nil
	}
	elements, _ := hcl.ExprList(attr.Expr)
	var written []string
	for _, element := range elements {
		traversal, _ := hcl.AbsTraversalForExpr(element)
		if len(traversal) > 0 {
			if step, _, ok := address.LeadingStep(traversal); ok && step == except {
				continue
			}
		}
		written = append(written, attr.TextOf(element.(hclsyntax.Expression)))
	}
	return written
}

// checkNoCycle refuses if one of the two blocks needs the other, except through its own depends_on.
func (h forgetting) checkNoCycle(from block) (err error) {
	module, to, seen := from.node.Module, h.dropped, map[any]bool{}
	if from.Decl == h.dropped.Decl {
		to = h.kept
	}
	var visit func(config.Site) bool
	visit = func(site config.Site) bool {
		traversal, isReference := site.Reference()
		step, _, isBlock := site.Target()
		switch {
		case err != nil || !isReference || !site.IsEvaluated():
		case isBlock && step == to.Step:
			if len(site.Blocks) == 0 || site.Blocks[0] != from.Block || site.Attr.Name != "depends_on" {
				err = refactor.Refuse("%s needs %s by way of %s, and would come to need itself", from.path, to.path, h.project.Tree.Where(site.Range()))
			}
		case isBlock && module.Decl(step) != nil && !seen[step]:
			seen[step] = true
			module.Decl(step).Walk(visit)
		case traversal.RootName() == "local":
			if local := module.Locals[address.NameAt(traversal, 1)]; local != nil && !seen[local] {
				seen[local] = true
				local.Walk(visit)
			}
		}
		return true
	}
	from.Walk(visit)
	return err
}

// appendTo adds an argument or a nested block at the end of a block that spans several lines, after a blank line.
func appendTo(draft *refactor.Draft, block *config.Block, text string) {
	draft.InsertBefore(block.Range.File.Range(block.Range.End-1, block.Range.End), "\n  "+text+"\n")
}
