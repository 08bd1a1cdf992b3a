package moves_test

import (
	"math/rand/v2"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/moves"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// scenario is a state, and a configuration with moved blocks to plan against it.
type scenario struct {
	state      []address.Address
	config     *block
	statements []moves.Statement
}

// generator applies a random configuration, refactors it a few times with the blocks that a
// careful author would write, and then makes mistakes. Few names make for many interactions.
type generator struct {
	*rand.Rand
	scenario
	// seen holds the instances of every version of the configuration.
	seen []address.Address
}

func generate(seed, number uint64) scenario {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, number))}
	g.config = &block{}
	for len(g.state) == 0 {
		g.fill(g.config, 0)
		g.state = g.config.objects()
	}
	g.seen = g.config.instances(nil)
	for range 1 + g.IntN(4) {
		g.refactor()
		g.seen = append(g.seen, g.config.instances(nil)...)
	}
	for g.chance(45) {
		g.blunder()
	}
	for g.chance(40) {
		if extra := pick(g, g.seen); !extra.IsModule() && !slices.ContainsFunc(g.state, extra.Equal) {
			g.state = append(g.state, extra)
		}
	}
	g.statements = slices.DeleteFunc(g.statements, func(s moves.Statement) bool {
		holder, _ := g.config.find(s.Module)
		return holder == nil
	})
	g.Shuffle(len(g.statements), func(i, j int) { g.statements[i], g.statements[j] = g.statements[j], g.statements[i] })
	return g.scenario
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, items []T) T { return items[g.IntN(len(items))] }

func (g *generator) step(module bool) address.Step {
	if module {
		return address.Call(pick(g, []string{"a", "b", "c", "d"}))
	}
	return address.Step{Type: "terraform_data", Name: pick(g, []string{"v", "w", "x", "y", "z"})}
}

func (g *generator) key() address.Key {
	return pick(g, []address.Key{{}, {}, address.Index(0), address.Index(1), address.Named("k"), address.Named("0")})
}

func (g *generator) fill(module *block, depth int) {
	for range 2 + g.IntN(2) {
		child := &block{step: g.step(g.chance(50 - 25*depth))}
		if module.child(child.step) != nil {
			continue
		}
		g.repeat(child)
		if child.step.Mode == address.Module {
			g.fill(child, depth+1)
		}
		module.body = append(module.body, child)
	}
}

func (g *generator) repeat(b *block) {
	b.repeat = pick(g, []address.KeyKind{address.NoKey, address.NoKey, address.IntKey, address.IntKey, address.StringKey})
	size := pick(g, []int{0, 1, 1, 1, 2, 2, 2})
	switch b.repeat {
	case address.IntKey:
		b.keys = []address.Key{address.Index(0), address.Index(1)}[:size]
	case address.StringKey:
		b.keys = []address.Key{address.Named("k"), address.Named("0")}[:size]
	default:
		b.keys = []address.Key{{}}
	}
}

// refactor renames, re-keys or relocates one block.
func (g *generator) refactor() {
	path := pick(g, g.config.modules(nil))
	module, _ := g.config.find(path)
	if len(module.body) == 0 {
		return
	}
	b := pick(g, module.body)
	old := *b
	switch g.IntN(5) {
	case 0:
		g.rename(module, b)
		if b.step != old.step {
			g.write(path, address.Address{old.step}, address.Address{b.step})
		}
	case 1:
		g.relocate(path, module, b)
	case 2:
		g.repeat(b)
	default:
		if g.repeat(b); g.chance(30) {
			g.rename(module, b)
		}
		for i := range min(len(old.keys), len(b.keys)) {
			if from, to := old.step.WithKey(old.keys[i]), b.step.WithKey(b.keys[i]); from != to {
				g.write(path, address.Address{from}, address.Address{to})
			}
		}
	}
}

func (g *generator) rename(module, b *block) {
	if step := g.step(b.step.Mode == address.Module); module.child(step) == nil {
		b.step = step
	}
}

func (g *generator) relocate(path address.Address, module, b *block) {
	target := pick(g, g.config.modules(nil))
	destination, _ := g.config.find(target)
	if target.HasPrefix(path.Join(b.step)) || destination.child(b.step) != nil {
		return
	}
	sources, targets := g.instancesOf(path), g.instancesOf(target)
	module.body = slices.DeleteFunc(module.body, func(other *block) bool { return other == b })
	destination.body = append(destination.body, b)
	for i := range min(len(sources), len(targets)) {
		g.write(nil, sources[i].Join(b.step), targets[i].Join(b.step))
	}
}

func (g *generator) instancesOf(static address.Address) []address.Address {
	all := append(g.config.instances(nil), nil)
	return slices.DeleteFunc(all, func(a address.Address) bool { return !a.Static().Equal(static) })
}

// write adds a block to a module, or its equivalents to the root, or both.
func (g *generator) write(path, from, to address.Address) {
	inRoot := len(path) > 0 && g.chance(30)
	if inRoot {
		for _, instance := range g.instancesOf(path) {
			g.write(nil, instance.Join(from...), instance.Join(to...))
		}
	}
	if !inRoot || g.chance(20) {
		g.statements = append(g.statements, moves.Statement{Module: path, From: from, To: to})
	}
}

// blunder adds an arbitrary block, or spoils, repeats or drops one.
func (g *generator) blunder() {
	if len(g.statements) == 0 || g.chance(30) {
		path := pick(g, g.config.modules(nil))
		module := g.chance(40)
		g.write(path, g.end(path, module), g.end(path, module))
		return
	}
	i := g.IntN(len(g.statements))
	s := g.statements[i]
	other := g.end(s.Module, s.From.IsModule() != g.chance(8))
	switch g.IntN(10) {
	case 0:
		g.statements = slices.Delete(g.statements, i, i+1)
	case 1:
		g.write(s.Module, s.From, s.To)
	case 2:
		g.write(s.Module, s.From, other)
	case 3:
		g.write(s.Module, other, s.To)
	case 4:
		g.write(s.Module, other, s.From)
	case 5:
		g.write(s.Module, s.From.WithKey(g.key()), s.To.WithKey(g.key()))
	case 6:
		g.write(s.Module, s.From, other)
		g.statements[i].From, g.statements[i].To = other, pick(g, []address.Address{s.From, s.To})
	case 7:
		g.statements[i].From = g.misspell(s.From)
	default:
		g.statements[i].To = g.misspell(s.To)
	}
}

func (g *generator) misspell(a address.Address) address.Address {
	a = slices.Clone(a)
	a[g.IntN(len(a))].Key = g.key()
	return a
}

// end returns an address relative to a module, most often near one that has existed.
func (g *generator) end(path address.Address, module bool) address.Address {
	for range 10 {
		a := pick(g, g.seen)
		if len(a) <= len(path) || !a.Static().HasPrefix(path) || a.IsModule() != module {
			continue
		}
		if a = a[len(path):]; g.chance(50) {
			return g.misspell(a)
		} else if g.chance(50) {
			return a.Parent().Join(g.step(module))
		}
		return a
	}
	return address.Address{g.step(module).WithKey(g.key())}
}
