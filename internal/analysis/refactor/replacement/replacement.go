// Package replacement writes the fixes of findings about replacements: it keeps an object as it is, or lets its successor get a new name.
package replacement

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// replaced is the block that a finding is about.
type replaced struct {
	project *project.Project
	module  *config.Module
	decl    *config.Decl
	// arguments are those that force the replacement, in any deployment, and paths the parts of them that do.
	arguments, paths []string
}

// replacedIn returns nil for a block whose text cannot be rewritten.
func replacedIn(p *project.Project, finding rules.Finding) *replaced {
	first, ok := rules.DetailOf[rules.Replacement](finding)
	if !ok {
		return nil
	}
	r := &replaced{project: p, module: p.Module(first.Module)}
	if r.decl = r.module.Decl(first.Block); r.decl == nil || r.decl.JSON || len(r.decl.Overrides) > 0 {
		return nil
	}
	for _, detail := range finding.Details {
		r.arguments = append(r.arguments, detail.(rules.Replacement).Arguments...)
		r.paths = append(r.paths, detail.(rules.Replacement).Paths...)
	}
	r.arguments = slices.Compact(slices.Sorted(slices.Values(r.arguments)))
	r.paths = slices.Compact(slices.Sorted(slices.Values(r.paths)))
	return r
}

// FixForced returns the fixes of a forced-replacement finding.
func FixForced(p *project.Project, finding rules.Finding) []refactor.Action {
	r := replacedIn(p, finding)
	if r == nil || slices.Contains(r.arguments, plan.TriggerArgument) {
		return nil
	}
	return append(r.pin(), r.ignore()...)
}

// ignore adds the arguments to ignore_changes.
func (r *replaced) ignore() []refactor.Action {
	lifecycle, names := r.decl.Block.Block("lifecycle"), strings.Join(r.paths, ", ")
	draft := refactor.NewDraft(r.project.Tree)
	switch attr := lifecycle.Attr("ignore_changes"); {
	case attr != nil:
		list, isList := attr.Expr.(*hclsyntax.TupleConsExpr)
		if !isList {
			return nil
		}
		if len(list.Exprs) == 0 {
			draft.Replace(attr.ExprRange(), "["+names+"]")
		} else if last := attr.RangeOf(list.Exprs[len(list.Exprs)-1].Range()); last.Line() == attr.Range.Line() {
			draft.Replace(last.File.Range(last.End, last.End), ", "+names)
		} else {
			indent := last.File.Text[last.File.Line(last.Line()-1).Start:last.Start]
			indent = indent[:len(indent)-len(strings.TrimLeft(indent, " \t"))]
			draft.InsertBefore(last, indent+strings.Join(r.paths, ",\n"+indent)+",\n")
		}
	case lifecycle != nil:
		draft.AddToBlock(lifecycle, "ignore_changes = ["+names+"]\n")
	default:
		draft.AddToBlock(r.decl.Block, "\nlifecycle {\n  ignore_changes = ["+names+"]\n}\n")
	}
	proposal := &refactor.Proposal{
		Draft:     draft,
		Announced: refactor.Announcement{{Action: plan.Update, Module: r.module.Dir, Address: address.Address{r.decl.Step}, Arguments: append([]string{"lifecycle"}, r.arguments...)}},
		Notes:     []string{"Objects that exist keep their " + names + " from now on, whatever the files say. New ones get what is written."},
	}
	return []refactor.Action{refactor.Ready("Keep the object: add "+names+" to ignore_changes", refactor.Decision, proposal)}
}
