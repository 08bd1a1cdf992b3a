package plan

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/moves"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// Moves is the moved blocks of one deployment, ready to be replayed.
type Moves struct {
	*moves.Set
	// Statements, Blocks and Nodes run in parallel. Blocks whose addresses cannot be read are left out.
	Statements []moves.Statement
	Blocks     []*config.Block
	Nodes      []*eval.Node
}

// MovesOf collects the moved blocks of every module of a deployment.
func MovesOf(d *eval.Deployment) *Moves { return eval.Derive(d, collectMoves) }

func collectMoves(d *eval.Deployment) *Moves {
	m := &Moves{}
	for node := range d.Top.All() {
		for _, block := range node.Module.Moved {
			if from, to, ok := block.Move(); ok {
				m.Statements = append(m.Statements, moves.Statement{Module: node.Path, From: from, To: to})
				m.Blocks, m.Nodes = append(m.Blocks, block), append(m.Nodes, node)
			}
		}
	}
	m.Set = moves.NewSet(m.Statements, declared{d}, d.OpenTofu)
	return m
}

// Declares reports whether a deployment has a block at an address, whatever its keys.
func Declares(d *eval.Deployment, at address.Address) address.Answer {
	_, answer := declared{d}.Block(at.Static())
	return answer
}

// declared answers the questions of package moves.
type declared struct{ d *eval.Deployment }

func (c declared) Block(static address.Address) (address.KeyKind, address.Answer) {
	node := c.d.Top
	for i, step := range static {
		decl := node.Module.Decl(step)
		switch {
		case decl == nil && node.Module.Broken:
			return address.NoKey, address.Maybe
		case decl == nil:
			return address.NoKey, address.No
		case i == len(static)-1:
			return decl.Repeat(), address.Yes
		}
		if node = node.Child(step.Name); node == nil {
			break
		}
	}
	return address.NoKey, address.Maybe
}

func (c declared) Keys(block address.Address) (keys []address.Key, complete bool) {
	group := c.d.Group(block)
	if group == nil {
		_, answer := c.Block(block.Static())
		return nil, answer == address.No
	}
	complete = group.Complete()
	for _, instance := range group.Instances {
		if instance.Key.Kind != address.UnknownKey {
			keys = append(keys, instance.Key)
		}
		complete = complete && instance.Guard.Equal(term.True)
	}
	return keys, complete
}

// Fault says in a clause what is wrong with a move.
func Fault(kind moves.ProblemKind) string {
	return map[moves.ProblemKind]string{
		moves.TwoSources:       "another moved block has the same destination",
		moves.TwoDestinations:  "another moved block has the same source",
		moves.Cycle:            "it forms a cycle with other moved blocks",
		moves.SelfMove:         "both addresses are the same",
		moves.StillDeclared:    "its source is still declared",
		moves.MixedKinds:       "one end is a resource and the other a module",
		moves.WrongKeyKind:     "a key is not of the kind that its block has",
		moves.MissingModuleKey: "a module key is missing or needless",
	}[kind]
}

// Blamed returns the first statement of a problem that is in the user's own files, or -1.
func (m *Moves) Blamed(problem moves.Problem) int {
	for _, i := range problem.Statements {
		if !m.Nodes[i].Remote {
			return i
		}
	}
	return -1
}

// Rivals returns all statements that have the destination of a TwoSources problem, those of callers first.
func (m *Moves) Rivals(problem moves.Problem) []int {
	var rivals []int
	whole := IsWhole(problem.From, problem.To)
	for i, s := range m.Statements {
		n := len(s.Module)
		if n < len(problem.To) && problem.To[:n].Static().Equal(s.Module) && problem.To[n:].Equal(s.To) && IsWhole(s.From, s.To) == whole {
			rivals = append(rivals, i)
		}
	}
	return rivals
}

// IsWhole reports whether a move takes all instances of a block, and keeps their keys.
func IsWhole(from, to address.Address) bool {
	return from.Last().Key.Kind == address.NoKey && to.Last().Key.Kind == address.NoKey
}

// Alternatives returns the addresses that an end of a move names, even in quotes or in the arms
// of conditionals. All is false if it holds anything else.
func Alternatives(end *config.Attr) (named []address.Address, all bool) {
	expr := config.Unwrap(end.Expr)
	if choice, ok := expr.(*hclsyntax.ConditionalExpr); ok {
		yes, allYes := Alternatives(&config.Attr{Expr: choice.TrueResult})
		no, allNo := Alternatives(&config.Attr{Expr: choice.FalseResult})
		return append(yes, no...), allYes && allNo
	}
	bare := &config.Attr{Expr: expr}
	at, err := bare.Address()
	if text, quoted := bare.ConstantString(); quoted {
		at, err = address.Parse(text)
	}
	if err != nil {
		return nil, false
	}
	return []address.Address{at}, true
}

// NewProblem returns a problem that these moves have and the earlier ones do not.
func (m *Moves) NewProblem(earlier *Moves) (moves.Problem, bool) {
	known := map[moves.ProblemKind]int{}
	for _, problem := range earlier.Problems() {
		known[problem.Kind]++
	}
	for _, problem := range m.Problems() {
		if known[problem.Kind]--; known[problem.Kind] < 0 {
			return problem, true
		}
	}
	return moves.Problem{}, false
}
