package graph

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/references"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Sources is what some values may be computed from. The zero value holds nothing.
type Sources struct {
	// Variables are those of the root.
	Variables []string
	// Files are the configuration files that hold the expressions on the way.
	Files []*source.File
	// Untraced is set if references do not tell all: a value comes from a provider, from the
	// workspace, or from code that is not there.
	Untraced bool

	seen map[Vertex]bool
}

// AddAttr adds an argument, which may be nil, of the module at node.
func (s *Sources) AddAttr(node *eval.Node, attr *config.Attr) {
	if v := (Vertex{Node: node, Attr: attr}); attr != nil && !s.seen[v] {
		if s.seen == nil {
			s.seen = map[Vertex]bool{}
		}
		s.seen[v] = true
		s.AddPart(node, attr, v.references())
	}
}

// AddPart adds an argument, of which only some references count.
func (s *Sources) AddPart(node *eval.Node, attr *config.Attr, refs []references.Reference) {
	if !slices.Contains(s.Files, attr.Range.File) {
		s.Files = append(s.Files, attr.Range.File)
	}
	for _, ref := range refs {
		s.addReferent(node, ref)
	}
}

// AddInstances adds what decides which instances a block has.
func (s *Sources) AddInstances(node *eval.Node, decl *config.Decl) {
	s.AddAttr(node, decl.Attr("count"))
	s.AddAttr(node, decl.Attr("for_each"))
}

func (s *Sources) addReferent(node *eval.Node, ref references.Reference) {
	value, decl := referent(node, ref, ref.StaticAttribute())
	switch {
	case ref.Symbol.Kind == references.Terraform:
		s.Untraced = true
	case ref.Symbol.Kind == references.Variable:
		s.addVariable(node, ref.Symbol.Name)
	case decl != nil:
		s.addDecl(node, decl, ref.Attribute())
	case value.Block != nil:
		s.AddAttr(value.Node, value.Block.Attr("value"))
	case value.Attr != nil:
		s.AddAttr(value.Node, value.Attr)
	case ref.Symbol.NeedsDeclaration():
		s.Untraced = true
	}
}

func (s *Sources) addVariable(node *eval.Node, name string) {
	s.AddAttr(node, node.Module.Variables[name].Attr("default"))
	if node.Call == nil {
		if !slices.Contains(s.Variables, name) {
			s.Variables = append(s.Variables, name)
		}
		return
	}
	passed := Vertex{Node: node.Parent, Attr: node.Call.Attr(name)}
	s.AddAttr(passed.Node, passed.Attr)
	if slices.ContainsFunc(passed.references(), func(ref references.Reference) bool {
		return ref.Symbol.Kind == references.Each || ref.Symbol.Kind == references.Count
	}) {
		s.AddInstances(node.Parent, node.Call)
	}
}

func (s *Sources) addDecl(node *eval.Node, decl *config.Decl, attribute string) {
	s.AddInstances(node, decl)
	switch child := node.Child(decl.Step.Name); {
	case decl.Step.Mode == address.Module && child != nil:
		for _, output := range child.Module.Outputs {
			s.AddAttr(child, output.Attr("value"))
		}
	case decl.Step.Mode == address.Managed && decl.Attr(attribute) != nil:
		s.AddAttr(node, decl.Attr(attribute))
	default:
		s.Untraced = true
		s.addBlock(node, decl.Block)
	}
}

func (s *Sources) addBlock(node *eval.Node, block *config.Block) {
	for _, attr := range block.Attrs {
		if attr.Name != "depends_on" {
			s.AddAttr(node, attr)
		}
	}
	for _, nested := range block.Blocks {
		s.addBlock(node, nested)
	}
}
