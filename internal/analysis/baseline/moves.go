package baseline

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/moves"
	"github.com/tfls-ext/tfls-ext/internal/analysis/term"
)

// Moves is the moved blocks of one deployment, ready to be replayed.
type Moves struct {
	*moves.Plan
	// Statements, Blocks and Nodes run in parallel. Blocks whose addresses cannot be read are left out.
	Statements []moves.Statement
	Blocks     []*config.Block
	Nodes      []*eval.Node
}

// MovesOf collects the moved blocks of every module of a deployment.
func MovesOf(d *eval.Deployment) *Moves {
	m := &Moves{}
	for node := range d.Top.All() {
		for _, block := range node.Module.Moved {
			if from, to, ok := block.Move(); ok {
				m.Statements = append(m.Statements, moves.Statement{Module: node.Path, From: from, To: to})
				m.Blocks, m.Nodes = append(m.Blocks, block), append(m.Nodes, node)
			}
		}
	}
	m.Plan = moves.NewPlan(m.Statements, declared{d}, d.Root.OpenTofu)
	return m
}

// declared answers the questions of package moves.
type declared struct{ d *eval.Deployment }

func (c declared) Block(static address.Address) (address.KeyKind, moves.Answer) {
	node := c.d.Top
	for i, step := range static {
		decl := node.Module.Decl(step)
		switch {
		case decl == nil && node.Module.Broken:
			return address.NoKey, moves.Maybe
		case decl == nil:
			return address.NoKey, moves.No
		case i == len(static)-1:
			return decl.Repeat(), moves.Yes
		}
		if node = node.Child(step.Name); node == nil {
			break
		}
	}
	return address.NoKey, moves.Maybe
}

func (c declared) Keys(block address.Address) (keys []address.Key, complete bool) {
	group := c.d.Group(block)
	if group == nil {
		_, answer := c.Block(block.Static())
		return nil, answer == moves.No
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
