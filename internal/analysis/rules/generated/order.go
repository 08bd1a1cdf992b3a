package generated

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// vertex is something that Terraform evaluates at one go, at one place in the tree of calls:
// a block, or else an argument (a local, or an argument of a module call).
type vertex struct {
	node  *eval.Node
	block *config.Block
	attr  *config.Attr
}

func (v vertex) walk(visit func(config.Site) bool) {
	if v.attr != nil {
		v.attr.Walk(visit)
	} else if v.block != nil {
		v.block.Walk(visit)
	}
}

func vertexOf(instance *eval.Instance) vertex {
	return vertex{node: instance.Scope.Node, block: instance.Decl.Block}
}

func localAt(module *config.Module, site config.Site) *config.Attr {
	if traversal, ok := site.Reference(); ok && traversal.RootName() == "local" {
		return module.Locals[address.NameAt(traversal, 1)]
	}
	return nil
}

// referent resolves a reference: to a value, or else to a block and the attribute that is read, if that is written out.
func referent(node *eval.Node, site config.Site) (value vertex, decl *config.Decl, attribute string) {
	traversal, ok := site.Reference()
	switch {
	case !ok || !site.IsEvaluated():
		return vertex{}, nil, ""
	case traversal.RootName() == "local":
		return vertex{node: node, attr: localAt(node.Module, site)}, nil, ""
	case traversal.RootName() == "var" && node.Call != nil:
		return vertex{node: node.Parent, attr: node.Call.Attr(address.NameAt(traversal, 1))}, nil, ""
	}
	step, length, ok := site.Target()
	if decl = node.Module.Decl(step); !ok || decl == nil {
		return vertex{}, nil, ""
	}
	attribute = attributeAt(site, length)
	if child := node.Child(step.Name); step.Mode == address.Module && child != nil && child.Module.Outputs[attribute] != nil {
		return vertex{node: child, block: child.Module.Outputs[attribute]}, nil, ""
	}
	return vertex{}, decl, attribute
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

// order answers which vertices Terraform evaluates before which.
type order struct {
	edges    map[vertex][]vertex
	searched map[search]map[vertex]bool
}

// search names a set of vertices that is computed once, since all instances of a block share it.
type search struct {
	from    vertex
	purpose string
}

func newOrder() *order { return &order{map[vertex][]vertex{}, map[search]map[vertex]bool{}} }

func (o *order) once(from vertex, purpose string, compute func() map[vertex]bool) map[vertex]bool {
	key := search{from, purpose}
	if o.searched[key] == nil {
		o.searched[key] = compute()
	}
	return o.searched[key]
}

// before returns all that the first vertex waits for. The others are what it waits for besides its references.
func (o *order) before(start ...vertex) map[vertex]bool {
	return o.once(start[0], "before", func() map[vertex]bool { return o.upstream(false, start...) })
}

// gates returns what a module call, and so all in that module, waits for.
func gates(caller *eval.Node, call *config.Decl) []vertex {
	var found []vertex
	for _, name := range []string{"depends_on", "count", "for_each"} {
		if attr := call.Attr(name); attr != nil {
			found = append(found, vertex{node: caller, attr: attr})
		}
	}
	return found
}

func (o *order) needs(v vertex) []vertex {
	if found, known := o.edges[v]; known {
		return found
	}
	var found []vertex
	if v.node.Call != nil {
		// The empty vertex of the caller leads on to its own gates.
		found = append(gates(v.node.Parent, v.node.Call), vertex{node: v.node.Parent})
	}
	v.walk(func(site config.Site) bool {
		if value, decl, _ := referent(v.node, site); decl != nil {
			found = append(found, vertex{node: v.node, block: decl.Block})
		} else if value.node != nil {
			found = append(found, value)
		}
		return true
	})
	if child := calledBy(v); child != nil {
		for _, decl := range child.Module.Decls {
			found = append(found, vertex{node: child, block: decl.Block})
		}
		for _, output := range child.Module.Outputs {
			found = append(found, vertex{node: child, block: output})
		}
	}
	o.edges[v] = found
	return found
}

func calledBy(v vertex) *eval.Node {
	if v.block == nil || v.block.Type != "module" {
		return nil
	}
	return v.node.Child(v.block.Labels[0])
}

// upstream returns the vertices that these wait for, and themselves. With nearest, the search ends at each resource.
func (o *order) upstream(nearest bool, start ...vertex) map[vertex]bool {
	seen := map[vertex]bool{}
	for i, queue := 0, start[:len(start):len(start)]; i < len(queue); i++ {
		v := queue[i]
		if seen[v] {
			continue
		}
		seen[v] = true
		if !nearest || i < len(start) || v.block == nil || v.block.Type != "resource" {
			queue = append(queue, o.needs(v)...)
		}
	}
	return seen
}
