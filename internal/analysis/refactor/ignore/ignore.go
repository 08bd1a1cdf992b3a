// Package ignore writes the comment that silences a rule.
package ignore

import (
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Fixes offers to silence a rule in the block that holds a place, or in the one local value.
func Fixes(p *project.Project, module *config.Module, rule string, place source.Range) []refactor.Action {
	block := module.BlockAt(place)
	if block == nil || block.JSON || module.Broken || rule == rules.Syntax.Name {
		return nil
	}
	target := block.Range
	for _, attr := range block.Attrs {
		if _, alone := indentOf(attr.Range); block.Type == "locals" && alone && attr.Range.Contains(place) {
			target = attr.Range
		}
	}
	indent, alone := indentOf(target)
	if !alone {
		return nil
	}
	return []refactor.Action{{Title: "Ignore " + rule + " here, with a comment", Risk: refactor.Decision, Propose: func() (*refactor.Proposal, error) {
		draft := refactor.NewDraft(p.Tree)
		draft.Replace(target.File.Range(target.Start, target.Start), "# "+rules.IgnoreMarker+" "+rule+"\n"+indent)
		return &refactor.Proposal{Draft: draft}, nil
	}}}
}

// indentOf returns what stands before a range on its line, and whether that is only space.
func indentOf(at source.Range) (indent string, alone bool) {
	indent = strings.TrimPrefix(at.File.Text[at.File.Line(at.File.LineOf(at.Start)).Start:at.Start], source.BOM)
	return indent, strings.TrimSpace(indent) == ""
}
