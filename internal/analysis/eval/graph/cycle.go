package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/references"
)

// Edge says that one vertex waits for another.
type Edge struct{ From, To Vertex }

func (v Vertex) String() string {
	var name string
	switch {
	case v.Block != nil:
		name = strings.TrimPrefix(v.Block.Type+"."+strings.Join(v.Block.Labels, "."), "resource.")
	case v.Attr == nil:
	case v.Node.Module.Locals[v.Attr.Name] == v.Attr:
		name = "local." + v.Attr.Name
	default:
		name = v.Attr.Name
		if call := v.Node.Module.DeclAt(v.Attr.Range); call != nil {
			name = call.Step.String() + "." + name
		}
	}
	return strings.Trim(v.Node.Path.String()+"."+name, ".")
}

// Cycles returns the edges that lie on a cycle. It is not known what an output of a module that is not installed
// waits for: for nothing, or with assumeWorst for the whole call. The edges that are so assumed are not returned.
func Cycles(top *eval.Node, assumeWorst bool) []Edge {
	s := &cycleSearch{assumeWorst: assumeWorst, imports: importsOf(top), visits: map[Vertex]*visit{}}
	for node := range top.All() {
		for _, decl := range node.Module.Decls {
			s.visit(Vertex{Node: node, Block: decl.Block})
		}
		for _, name := range slices.Sorted(maps.Keys(node.Module.Locals)) {
			s.visit(Vertex{Node: node, Attr: node.Module.Locals[name]})
		}
	}
	return s.found
}

// cycleSearch finds strongly connected components, by Tarjan's algorithm.
type cycleSearch struct {
	assumeWorst bool
	imports     map[Vertex][]Vertex
	visits      map[Vertex]*visit
	stack       []Vertex
	found       []Edge
}

type visit struct {
	// low is the lowest place on the stack that the vertex leads to.
	low   int
	done  bool
	needs []Vertex
}

func (s *cycleSearch) visit(v Vertex) *visit {
	if known := s.visits[v]; known != nil {
		return known
	}
	needs, assumed := s.needs(v)
	place := len(s.stack)
	current := &visit{low: place, needs: needs}
	s.visits[v], s.stack = current, append(s.stack, v)
	for _, to := range slices.Concat(needs, assumed) {
		if next := s.visit(to); !next.done {
			current.low = min(current.low, next.low)
		}
	}
	if current.low < place {
		return current
	}
	component := s.stack[place:]
	for _, from := range component {
		for _, to := range s.visits[from].needs {
			if !s.visits[to].done {
				s.found = append(s.found, Edge{from, to})
			}
		}
	}
	for _, member := range component {
		s.visits[member].done = true
	}
	s.stack = s.stack[:place]
	return current
}

func (s *cycleSearch) needs(v Vertex) (needs, assumed []Vertex) {
	needs = slices.Concat(implied(v), s.imports[v], providerOf(v))
	seen := map[Vertex]bool{}
	for _, ref := range v.references() {
		switch to := awaited(v.Node, ref); {
		case to.Node == nil || seen[to] || ref.Role == config.Target:
		case to.Block != nil && to.Block.Type == "module" && ref.StaticAttribute() != "":
			if s.assumeWorst {
				assumed = append(assumed, to)
			}
		case to != v || !mayReferToItself(ref):
			needs, seen[to] = append(needs, to), true
		}
	}
	return needs, assumed
}

// mayReferToItself is true in a provisioner, unless the reference stands for all instances of a repeated block.
func mayReferToItself(ref references.Reference) bool {
	if len(ref.Blocks) < 2 || (ref.Blocks[1].Type != "provisioner" && ref.Blocks[1].Type != "connection") {
		return false
	}
	return ref.StaticAttribute() != "" || (&config.Decl{Block: ref.Blocks[0]}).Repeat() == address.NoKey
}

// importsOf returns the import blocks that each resource waits for.
func importsOf(top *eval.Node) map[Vertex][]Vertex {
	imports := map[Vertex][]Vertex{}
	for _, block := range top.Module.Imports {
		for _, ref := range references.Of(top.Module).In(block) {
			node := top
			for ok := ref.Role == config.Target; ok && node != nil; ref, ok = ref.Inner() {
				if decl := node.Module.Decl(ref.Symbol.Step); decl != nil && ref.Symbol.Mode == address.Managed {
					target := Vertex{Node: node, Block: decl.Block}
					imports[target] = append(imports[target], Vertex{Node: top, Block: block})
				}
				node = node.Child(ref.Symbol.Name)
			}
		}
	}
	return imports
}

// providerOf returns the provider block that a resource waits for, if there is one.
func providerOf(v Vertex) []Vertex {
	if v.Block == nil {
		return nil
	}
	step, ok := config.StepOf(v.Block)
	if !ok || step.Mode == address.Module {
		return nil
	}
	name, _ := (&config.Decl{Block: v.Block, Step: step}).ProviderRef()
	if node, block := v.Node.ProviderBlock(name); block != nil {
		return []Vertex{{Node: node, Block: block}}
	}
	return nil
}
