package imports

import (
	"path/filepath"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Fix returns the actions that mend an import-invalid finding.
func Fix(p *project.Project, finding rules.Finding) []refactor.Action {
	if len(finding.Details) == 0 {
		return nil
	}
	edit := func(title string, risk refactor.Risk, change func(*refactor.Draft), announced ...refactor.Announced) []refactor.Action {
		return []refactor.Action{{Title: title, Risk: risk, Propose: func() (*refactor.Proposal, error) {
			draft := refactor.NewDraft(p.Tree)
			change(draft)
			return &refactor.Proposal{Draft: draft, Announced: announced}, nil
		}}}
	}
	switch detail := finding.Details[0].(type) {
	case rules.ImportDone:
		const title = "Delete import block, which has been applied"
		if shared(p, detail.Block) {
			return []refactor.Action{refactor.Refused(title, refactor.Refuse("other roots load this file too, and may still need the import"))}
		}
		return edit(title, refactor.Safe, func(draft *refactor.Draft) { draft.Delete(detail.Block) })
	case rules.ImportMoved:
		return edit("Import to "+detail.To.String()+" instead", refactor.Assuming, func(draft *refactor.Draft) { draft.Replace(detail.Target, detail.To.String()) },
			refactor.Announced{Action: plan.Import, Module: filepath.Dir(detail.Target.File.Path), Address: detail.To})
	}
	return nil
}

// shared reports whether a file is linked into several directories.
func shared(p *project.Project, at source.Range) bool {
	return at.File.Path != at.File.Target || len(p.Layout.DirsLoading(at.File.Target)) > 1
}
