package graph

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/references"
)

// Influence tells which values are computed from one argument.
type Influence struct {
	origin *config.Attr
	// throughProviders counts what a provider computes for a resource as computed from all its arguments.
	throughProviders bool
	known            map[Vertex]bool
}

// InfluenceOf follows an argument through locals, variables, outputs, data sources and the arguments of resources.
// With throughProviders, it also reaches the computed attributes of each resource that it reaches.
func InfluenceOf(origin *config.Attr, throughProviders bool) *Influence {
	return &Influence{origin, throughProviders, map[Vertex]bool{}}
}

// OnAttr reports whether it reaches an argument, which may be nil, of the module at node.
func (in *Influence) OnAttr(node *eval.Node, attr *config.Attr) bool {
	return in.reaches(Vertex{Node: node, Attr: attr})
}

// OnBlock reports whether it reaches anything in a block, which may be nil.
func (in *Influence) OnBlock(node *eval.Node, block *config.Block) bool {
	return in.reaches(Vertex{Node: node, Block: block})
}

func (in *Influence) reaches(v Vertex) bool {
	reached, known := in.known[v]
	if known {
		return reached
	}
	in.known[v] = false // ends a cycle
	reached = (v.Attr != nil && v.Attr == in.origin) || holds(v.Block, in.origin) || slices.ContainsFunc(v.references(), func(ref references.Reference) bool {
		return !ref.IsDependsOn() && in.reachesReferent(v.Node, ref)
	})
	in.known[v] = reached
	return reached
}

func holds(block *config.Block, attr *config.Attr) bool {
	return block != nil && (slices.Contains(block.Attrs, attr) || slices.ContainsFunc(block.Blocks, func(nested *config.Block) bool { return holds(nested, attr) }))
}

func (in *Influence) reachesReferent(node *eval.Node, ref references.Reference) bool {
	attribute := ref.Attribute()
	value, decl := referent(node, ref, attribute)
	switch {
	case decl == nil:
		return value.Node != nil && in.reaches(value)
	case decl.Step.Mode == address.Module && node.Child(decl.Step.Name) != nil:
		child := node.Child(decl.Step.Name)
		for _, output := range child.Module.Outputs {
			if in.OnBlock(child, output) {
				return true
			}
		}
		return false
	case decl.Step.Mode != address.Managed:
		return in.OnBlock(node, decl.Block)
	case decl.Attr(attribute) != nil:
		return in.OnAttr(node, decl.Attr(attribute))
	}
	return in.throughProviders && in.OnBlock(node, decl.Block)
}
