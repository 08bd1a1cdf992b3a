// Package rename renames resources, module calls, data sources and locals, with all that refers to them.
package rename

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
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

// Mention is a place that names a symbol.
type Mention struct {
	// Module declares the symbol.
	Module *config.Module
	Symbol Symbol
	// Range is the name alone. It is the whole argument if the name is inside a string.
	Range    source.Range
	inString bool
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

// At returns the mention at a place in one of a module's files, or in a test file.
func At(p *project.Project, module *config.Module, at source.Range) (Mention, error) {
	f := &finder{Project: p}
	if refactor.IsTest(at.File.Path) {
		if len(module.Files) == 0 {
			module = p.Module(filepath.Dir(module.Dir))
		}
		f.inTest(module, config.ParseFile(at.File))
	} else if i := slices.IndexFunc(module.Files, func(file *config.File) bool { return file.Source.Path == at.File.Path }); i >= 0 {
		f.inFile(module, module.Files[i])
	}
	at.End = at.Start
	for _, m := range slices.Backward(f.found) {
		switch {
		case m.inString || !m.span.Contains(at):
		case !m.Symbol.declaredIn(m.Module):
			return Mention{}, refactor.Refuse("%s is not declared in %s", m.Symbol, p.Tree.Rel(m.Module.Dir))
		default:
			return m, nil
		}
	}
	return Mention{}, refactor.Refuse("only a resource, a module call, a data source or a local can be renamed here")
}

func (f *finder) inFile(module *config.Module, file *config.File) {
	for _, block := range file.Body.Blocks {
		f.declarations(module, block)
		f.references(module, block, block)
	}
}

func (f *finder) declarations(module *config.Module, block *config.Block) {
	if step, ok := config.StepOf(block); ok {
		f.found = append(f.found, Mention{Module: module, Symbol: Symbol{Step: step}, Range: unquoted(block.LabelRanges[len(block.Labels)-1]), span: block.Header})
	}
	switch block.Type {
	case "locals":
		for _, attr := range block.Attrs {
			f.found = append(f.found, Mention{Module: module, Symbol: Symbol{address.Step{Name: attr.Name}, true}, Range: unquoted(attr.NameRange), span: attr.NameRange})
		}
	case "check":
		for _, nested := range block.Blocks {
			f.declarations(module, nested)
		}
	}
}

func unquoted(at source.Range) source.Range {
	if strings.HasPrefix(at.Text(), `"`) {
		at.Start, at.End = at.Start+1, at.End-1
	}
	return at
}

// references lists what the expressions of a block name in a module.
func (f *finder) references(module *config.Module, top, block *config.Block) {
	block.Walk(func(site config.Site) bool {
		holder := site.Blocks[len(site.Blocks)-1].Type
		isAddress := slices.Contains(addressArguments, holder+"."+site.Attr.Name)
		if !isAddress && !site.IsEvaluated() {
			return true
		}
		words := wordsAt(site, isAddress)
		for from := module; from != nil; {
			symbol, length := leadingSymbol(words)
			if length == 0 {
				break
			}
			name := words[length-1]
			mention := Mention{Module: from, Symbol: symbol, Range: name.at, span: name.at, inString: name.inString, block: top}
			mention.span.Start = words[0].at.Start
			if f.found = append(f.found, mention); !isAddress || symbol.Mode != address.Module {
				break
			}
			from, words = f.called(from, symbol.Step), words[length:]
		}
		return true
	})
}

// addressArguments hold addresses, which lead into modules. Elsewhere, what follows a module call is an output.
var addressArguments = []string{
	"import.to", "removed.from", "moved.from", "moved.to", "plan_options.target", "plan_options.replace",
	"override_resource.target", "override_data.target", "override_module.target",
}

// called returns the local module that a call loads, or nil.
func (f *finder) called(module *config.Module, step address.Step) *config.Module {
	if call := module.Decl(step); call != nil {
		if dir := f.CalledDir(module, call); dir != "" {
			return f.Module(dir)
		}
	}
	return nil
}

// word is one name in a reference.
type word struct {
	text     string
	at       source.Range
	inString bool
}

// wordsAt returns the names of the reference that starts at a site, without its keys.
func wordsAt(site config.Site, isAddress bool) []word {
	traversal, ok := site.Reference()
	inString := site.Attr.JSON
	if literal, quoted := site.Node().(*hclsyntax.TemplateExpr); quoted && site.Attr.Name == "depends_on" {
		text, _ := (&config.Attr{Expr: literal}).ConstantString()
		parsed, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
		traversal, ok, inString = parsed, !diags.HasErrors(), true
	}
	if !ok {
		return nil
	}
	// An import's address goes on after a computed key.
	for i := len(site.Path) - 2; isAddress && i >= 0; i-- {
		if rest, ok := site.Path[i].(*hclsyntax.RelativeTraversalExpr); ok {
			traversal = slices.Concat(traversal, rest.Traversal)
		} else if index, ok := site.Path[i].(*hclsyntax.IndexExpr); !ok || index.Collection != site.Path[i+1] {
			break
		}
	}
	var words []word
	for i, step := range traversal {
		name := address.NameAt(traversal, i)
		switch {
		case name == "":
		case inString:
			words = append(words, word{name, site.Attr.Range, true})
		default:
			at := site.Attr.RangeOf(step.SourceRange())
			at.Start = max(at.Start, at.End-len(name))
			words = append(words, word{name, at, false})
		}
	}
	return words
}

func leadingSymbol(words []word) (symbol Symbol, length int) {
	if len(words) > 1 && words[0].text == "local" {
		return Symbol{address.Step{Name: words[1].text}, true}, 2
	}
	var traversal hcl.Traversal
	for _, w := range words {
		traversal = append(traversal, hcl.TraverseAttr{Name: w.text})
	}
	step, length, ok := address.LeadingStep(traversal)
	if !ok {
		return Symbol{}, 0
	}
	return Symbol{Step: step}, length
}
