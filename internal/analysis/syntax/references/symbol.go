package references

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Kind says what a symbol is. Except for a Block, it is the word that a reference starts with.
type Kind string

// The kinds of symbol.
const (
	// Block is a resource, a data source, an ephemeral resource or a module call.
	Block    Kind = ""
	Local    Kind = "local"
	Variable Kind = "var"
	Action   Kind = "action"
	// Only a test can refer to an Output, a Check or a Run.
	Output Kind = "output"
	Check  Kind = "check"
	Run    Kind = "run"
	// Terraform itself gives the rest.
	Count     Kind = "count"
	Each      Kind = "each"
	Self      Kind = "self"
	Path      Kind = "path"
	Terraform Kind = "terraform"
)

// Symbol is what a reference names. Its step has no key. Only a Block has a mode, and only a Block or an Action has a type.
type Symbol struct {
	Kind Kind
	address.Step
}

// Named returns a symbol that has only a name.
func Named(kind Kind, name string) Symbol { return Symbol{kind, address.Step{Name: name}} }

func (s Symbol) String() string {
	switch {
	case s.Kind == Block:
		return s.Step.String()
	case s.Kind == Action:
		return "action." + s.Type + "." + s.Name
	case s.Name == "":
		return string(s.Kind)
	}
	return string(s.Kind) + "." + s.Name
}

// NeedsDeclaration reports whether a module has to declare the symbol.
func (s Symbol) NeedsDeclaration() bool {
	switch s.Kind {
	case Block, Local, Variable, Action, Output, Check:
		return true
	default:
		return false
	}
}

// leadingSymbol reads the symbol that a traversal starts with, and returns how many steps name it: 0 if there is none.
func leadingSymbol(traversal hcl.Traversal) (symbol Symbol, length int) {
	first, second := address.NameAt(traversal, 0), address.NameAt(traversal, 1)
	switch kind := Kind(first); kind {
	case Self:
		return Symbol{Kind: Self}, 1
	case "tofu":
		return Named(Terraform, second), min(2, len(traversal))
	case Local, Variable, Output, Check, Run, Count, Each, Path, Terraform:
		if second != "" {
			return Named(kind, second), 2
		}
	case Action:
		if third := address.NameAt(traversal, 2); third != "" {
			return Symbol{Action, address.Step{Type: second, Name: third}}, 3
		}
	default:
		if step, length, ok := address.LeadingStep(traversal); ok {
			return Symbol{Step: step}, length
		}
	}
	return Symbol{}, 0
}

// Declaration is a place that gives a symbol its name.
type Declaration struct {
	Symbol Symbol
	// Header is the type and labels of a block, or the name of a local.
	Header source.Range
	// Name is the name alone, without quotes.
	Name source.Range
}

var labelled = map[string]Kind{"variable": Variable, "output": Output, "check": Check}

// Declarations returns what a top-level block declares.
func Declarations(block *config.Block) []Declaration {
	var found []Declaration
	declare := func(symbol Symbol) {
		found = append(found, Declaration{symbol, block.Header, unquoted(block.LabelRanges[len(block.Labels)-1])})
	}
	switch step, isBlock := config.StepOf(block); {
	case isBlock:
		declare(Symbol{Step: step})
	case block.Type == "action" && len(block.Labels) == 2:
		declare(Symbol{Action, address.Step{Type: block.Labels[0], Name: block.Labels[1]}})
	case labelled[block.Type] != "" && len(block.Labels) == 1:
		declare(Named(labelled[block.Type], block.Labels[0]))
	case block.Type == "locals":
		for _, attr := range block.Attrs {
			found = append(found, Declaration{Named(Local, attr.Name), attr.NameRange, unquoted(attr.NameRange)})
		}
	}
	if block.Type == "check" {
		for _, nested := range block.Blocks {
			found = append(found, Declarations(nested)...)
		}
	}
	return found
}

func unquoted(at source.Range) source.Range {
	if text := at.Text(); len(text) > 1 && text[0] == '"' {
		at.Start, at.End = at.Start+1, at.End-1
	}
	return at
}
