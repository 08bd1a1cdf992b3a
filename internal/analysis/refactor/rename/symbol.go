// Package rename renames resources, module calls, data sources and locals, with all that refers to them.
package rename

import (
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/references"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Symbol is something in a module that can be renamed. Of a local, the step has only a Name.
type Symbol struct {
	address.Step
	Local bool
}

// ParseLocal reads local.NAME.
func ParseLocal(text string) (Symbol, bool) {
	name, ok := strings.CutPrefix(text, "local.")
	return Symbol{Step: address.Step{Name: name}, Local: true}, ok
}

func (s Symbol) String() string {
	if s.Local {
		return "local." + s.Name
	}
	return s.Step.String()
}

func (s Symbol) declaredIn(module *config.Module) bool {
	if s.Local {
		return module.Locals[s.Name] != nil
	}
	return module.Decl(s.Step) != nil
}

// hasObjects reports whether a state knows the symbol by its name.
func (s Symbol) hasObjects() bool {
	return !s.Local && (s.Mode == address.Managed || s.Mode == address.Module)
}

// symbolOf converts a symbol of the index, if it is of a kind that can be renamed.
func symbolOf(symbol references.Symbol) (Symbol, bool) {
	return Symbol{symbol.Step, symbol.Kind == references.Local}, symbol.Kind == references.Local || symbol.Kind == references.Block
}

// Mention is a place that names a symbol.
type Mention struct {
	// Module declares the symbol.
	Module *config.Module
	Symbol Symbol
	// Range is the name alone.
	Range source.Range
	// span is all that names the symbol: the block's header, or TYPE.NAME.
	span source.Range
	// block is the top-level block around a reference, and nil for the declaration.
	block *config.Block
}

// finder lists mentions.
type finder struct {
	*project.Project
	found []Mention
}

// At returns the mention at a place in one of a module's files, or in a test or mock file.
func At(p *project.Project, module *config.Module, at source.Range) (Mention, error) {
	f := &finder{Project: p}
	if config.IsTest(at.File.Path) || config.IsMock(at.File.Path) {
		tests, err := refactor.TestsOf(p, []*config.Module{module})
		if err != nil {
			return Mention{}, err
		}
		for _, test := range slices.Backward(tests) {
			if test.Source.Path == at.File.Path {
				f.inTest(test)
			}
		}
	} else {
		for loading, file := range p.Loader.EveryFile(p.Tree, module) {
			if file.Source.Path == at.File.Path {
				f.inFile(loading, file)
			}
		}
	}
	at.End = at.Start
	refusal := refactor.Refuse("only a resource, a module call, a data source or a local can be renamed here")
	for _, m := range slices.Backward(f.found) {
		switch {
		case !m.span.Contains(at):
		case m.Symbol.declaredIn(m.Module):
			return m, nil
		default:
			refusal = refactor.Refuse("%s is not declared in %s", m.Symbol, p.Tree.Rel(m.Module.Dir))
		}
	}
	return Mention{}, refusal
}

func (f *finder) inFile(module *config.Module, file *config.File) {
	for _, block := range file.Body.Blocks {
		for _, declaration := range references.Declarations(block) {
			if symbol, ok := symbolOf(declaration.Symbol); ok {
				f.found = append(f.found, Mention{Module: module, Symbol: symbol, Range: declaration.Name, span: declaration.Header})
			}
		}
		f.add(module, references.Of(module).In(block))
	}
}

func (f *finder) inTest(test *references.Test) {
	for _, block := range test.Body.Blocks {
		for _, dir := range test.DirsOf(block) {
			f.add(f.Module(dir), references.In(block))
		}
	}
}

func (f *finder) add(from *config.Module, refs []references.Reference) {
	for _, start := range refs {
		for module, ref := range refactor.Follow(f.Project, from, start) {
			if symbol, ok := symbolOf(ref.Symbol); ok {
				f.found = append(f.found, Mention{Module: module, Symbol: symbol, Range: ref.NameRange(), span: ref.Span(), block: ref.Blocks[0]})
			}
		}
	}
}
