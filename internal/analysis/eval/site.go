package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// At returns one body for each time that evaluation reaches a site within b's block. Each sees the names
// that are bound there, and its Guard includes the conditions on the way. Nothing beside that way is evaluated.
func (b *Body) At(site config.Site) []*Body {
	bodies := []*Body{b}
	step := func(next func(*Body) []*Body) {
		var reached []*Body
		for _, body := range bodies {
			if len(reached) < MaxBlockInstances {
				reached = append(reached, next(body)...)
			}
		}
		bodies = slices.DeleteFunc(reached, func(body *Body) bool { return body.Guard.Equal(term.False) || body.Guard.Kind == term.Error })
	}
	for i := 1; i < len(site.Blocks); i++ {
		if outer := site.Blocks[i-1]; outer.Type == "dynamic" {
			step(func(body *Body) []*Body { return body.repetitions(outer) })
		}
	}
	for i := 1; i < len(site.Path); i++ {
		step(func(body *Body) []*Body { return body.descend(site.Path[i-1], site.Path[i]) })
	}
	return bodies
}

// descend returns the bodies in which outer evaluates its part inner.
func (b *Body) descend(outer, inner hclsyntax.Expression) []*Body {
	switch e := outer.(type) {
	case *hclsyntax.ConditionalExpr:
		switch inner {
		case e.TrueResult:
			return []*Body{b.provided(b.Eval(e.Condition))}
		case e.FalseResult:
			return []*Body{b.provided(term.Not(b.Eval(e.Condition)))}
		}
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "try" {
			for _, earlier := range e.Args[:slices.Index(e.Args, inner)] {
				b = b.provided(term.Not(b.Eval(earlier).MapBranches(can)))
			}
		}
	case *hclsyntax.ForExpr:
		if inner != e.CollExpr {
			return b.iterations(e, inner != e.CondExpr)
		}
	case *hclsyntax.SplatExpr:
		if inner == e.Each {
			return nil
		}
	}
	return []*Body{b}
}

func (b *Body) provided(cond *term.Term) *Body {
	if holds, known := cond.AsBool(); known {
		cond = term.Bool(holds)
	}
	return &Body{Block: b.Block, Guard: term.And(b.Guard, cond), frame: b.frame}
}

// iterations names the elements of an unknown collection as for_each does, so that the two compare.
func (b *Body) iterations(loop *hclsyntax.ForExpr, filtered bool) []*Body {
	const element = "for element"
	bodies := b.repeat(b.Block, element, b.Eval(loop.CollExpr))
	for i, body := range bodies {
		entry := body.frame.lookup(element)
		body.frame = b.frame.bind(loop.KeyVar, entry.Lookup("key")).bind(loop.ValVar, entry.Lookup("value"))
		if filtered && loop.CondExpr != nil {
			bodies[i] = body.provided(body.Eval(loop.CondExpr))
		}
	}
	return bodies
}
