// Package graph says what Terraform evaluates before what, in the tree of module calls. It needs no values.
package graph

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// Vertex is something that Terraform evaluates at one go, at one place in the tree of calls:
// a block, or else an argument (a local, or an argument of a module call).
type Vertex struct {
	Node  *eval.Node
	Block *config.Block
	Attr  *config.Attr
}

func (v Vertex) walk(visit func(config.Site) bool) {
	if v.Attr != nil {
		v.Attr.Walk(visit)
	} else if v.Block != nil {
		v.Block.Walk(visit)
	}
}

// Of returns the vertex of an instance's block.
func Of(instance *eval.Instance) Vertex {
	return Vertex{Node: instance.Scope.Node, Block: instance.Decl.Block}
}

func localAt(module *config.Module, site config.Site) *config.Attr {
	if traversal, ok := site.Reference(); ok && traversal.RootName() == "local" {
		return module.Locals[address.NameAt(traversal, 1)]
	}
	return nil
}

// referent resolves a reference: to a value, or else to a block and the attribute that is read, if that is written out.
func referent(node *eval.Node, site config.Site) (value Vertex, decl *config.Decl, attribute string) {
	traversal, ok := site.Reference()
	switch {
	case !ok || !site.IsEvaluated():
		return Vertex{}, nil, ""
	case traversal.RootName() == "local":
		return Vertex{Node: node, Attr: localAt(node.Module, site)}, nil, ""
	case traversal.RootName() == "var" && node.Call != nil:
		return Vertex{Node: node.Parent, Attr: node.Call.Attr(address.NameAt(traversal, 1))}, nil, ""
	}
	step, length, ok := site.Target()
	if decl = node.Module.Decl(step); !ok || decl == nil {
		return Vertex{}, nil, ""
	}
	attribute = attributeAt(site, length)
	if child := node.Child(step.Name); step.Mode == address.Module && child != nil && child.Module.Outputs[attribute] != nil {
		return Vertex{Node: child, Block: child.Module.Outputs[attribute]}, nil, ""
	}
	return Vertex{}, decl, attribute
}

// attributeAt returns the first name after a block's address and any key.
func attributeAt(site config.Site, length int) string {
	traversal, _ := site.Reference()
	rest := traversal[length:]
	for i := len(site.Path) - 2; ; i-- {
		for at := range rest {
			if name := address.NameAt(rest, at); name != "" {
				return name
			}
		}
		if i < 0 {
			return ""
		}
		switch outer := site.Path[i].(type) {
		case *hclsyntax.RelativeTraversalExpr:
			rest = outer.Traversal
		case *hclsyntax.SplatExpr:
			each, ok := outer.Each.(*hclsyntax.RelativeTraversalExpr)
			if !ok {
				return ""
			}
			rest = each.Traversal
		case *hclsyntax.IndexExpr:
			if outer.Collection != site.Path[i+1] {
				return ""
			}
		default:
			return ""
		}
	}
}

// Order answers which vertices Terraform evaluates before which.
type Order struct {
	edges    map[Vertex][]Vertex
	searched map[search]map[Vertex]bool
}

// search names a set of vertices that is computed once, since all instances of a block share it.
type search struct {
	from    Vertex
	purpose string
}

// NewOrder returns an Order, which remembers its answers and belongs to one goroutine.
func NewOrder() *Order { return &Order{map[Vertex][]Vertex{}, map[search]map[Vertex]bool{}} }

// Once returns the set that compute made for this vertex and purpose.
func (o *Order) Once(from Vertex, purpose string, compute func() map[Vertex]bool) map[Vertex]bool {
	key := search{from, purpose}
	if o.searched[key] == nil {
		o.searched[key] = compute()
	}
	return o.searched[key]
}

// Before returns all that the first vertex waits for. The others are what it waits for besides its references.
func (o *Order) Before(start ...Vertex) map[Vertex]bool {
	return o.Once(start[0], "before", func() map[Vertex]bool { return o.Upstream(false, start...) })
}

// Gates returns what a module call, and so all in that module, waits for.
func Gates(caller *eval.Node, call *config.Decl) []Vertex {
	var found []Vertex
	for _, name := range []string{"depends_on", "count", "for_each"} {
		if attr := call.Attr(name); attr != nil {
			found = append(found, Vertex{Node: caller, Attr: attr})
		}
	}
	return found
}

func (o *Order) needs(v Vertex) []Vertex {
	if found, known := o.edges[v]; known {
		return found
	}
	var found []Vertex
	if v.Node.Call != nil {
		// The empty vertex of the caller leads on to its own gates.
		found = append(Gates(v.Node.Parent, v.Node.Call), Vertex{Node: v.Node.Parent})
	}
	v.walk(func(site config.Site) bool {
		if value, decl, _ := referent(v.Node, site); decl != nil {
			found = append(found, Vertex{Node: v.Node, Block: decl.Block})
		} else if value.Node != nil {
			found = append(found, value)
		}
		return true
	})
	if child := calledBy(v); child != nil {
		for _, decl := range child.Module.Decls {
			found = append(found, Vertex{Node: child, Block: decl.Block})
		}
		for _, output := range child.Module.Outputs {
			found = append(found, Vertex{Node: child, Block: output})
		}
	}
	o.edges[v] = found
	return found
}

func calledBy(v Vertex) *eval.Node {
	if v.Block == nil || v.Block.Type != "module" {
		return nil
	}
	return v.Node.Child(v.Block.Labels[0])
}

// Upstream returns the vertices that these wait for, and themselves. With nearest, the search ends at each resource.
func (o *Order) Upstream(nearest bool, start ...Vertex) map[Vertex]bool {
	seen := map[Vertex]bool{}
	for i, queue := 0, start[:len(start):len(start)]; i < len(queue); i++ {
		v := queue[i]
		if seen[v] {
			continue
		}
		seen[v] = true
		if !nearest || i < len(start) || v.Block == nil || v.Block.Type != "resource" {
			queue = append(queue, o.needs(v)...)
		}
	}
	return seen
}
