package edits

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// generator makes a random configuration. Each part that it makes offers the changes that a person might make to it.
type generator struct {
	*rand.Rand
	aws       bool
	templates []*template
	modules   []*module
	// blocks are in an order in which each reads only earlier ones, and those of a module stand together after its calls.
	blocks []*block
	offers map[string][]offer
	serial int
}

// offer is a possible change. Make returns false if it does not apply any more.
type offer struct {
	owner *block
	make  func() bool
}

// weights says how often each kind of change is chosen.
var weights = []struct {
	kind   string
	weight int
}{
	{"argument", 26}, {"value", 14}, {"name", 5}, {"map", 5}, {"flag", 3}, {"template", 2}, {"shared value", 3}, {"sensitivity", 1},
	{"nested block", 7}, {"order", 3}, {"policy", 4}, {"provider", 3}, {"rewrite", 7}, {"comment", 2},
	{"instances", 7}, {"repetition", 2}, {"lifecycle", 4}, {"rename", 4}, {"delete", 3}, {"removed", 1}, {"add", 2}, {"import", 1}, {"into module", 1},
}

// onMock reports whether a seed's configuration uses AWS.
func onMock(seed uint64) bool { return seed%5 == 0 }

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), aws: onMock(seed), templates: localTemplates(), offers: map[string][]offer{}}
	root := &module{dir: "."}
	g.modules = append(g.modules, root)
	// All seeds share one mock, so the seed is part of each name.
	g.shared(root, "prefix", g.choice("shared value", nil, fmt.Sprintf(`"shop%d"`, seed), fmt.Sprintf(`"store%d"`, seed)))
	g.shared(root, "tags", g.choice("shared value", nil, `{ Owner = "web" }`, `{ Owner = "data" }`, `{ Owner = "web", Cost = "42" }`))
	if g.aws {
		g.provider(root)
	}
	g.fill(root, 6+g.IntN(4), 0)
	return g
}

// edited returns a seed's configuration after its nth edit, and what the changes were.
func edited(seed uint64, n int) (*generator, string) {
	g := newGenerator(seed)
	g.Rand = rand.New(rand.NewPCG(seed, uint64(n)))
	var kinds, made []string
	for _, w := range weights {
		kinds = append(kinds, slices.Repeat([]string{w.kind}, min(len(g.offers[w.kind]), 1)*w.weight)...)
	}
	for count, before := oneOf(g, 1, 1, 2, 2, 3), g.files(); len(made) < count; {
		kind := oneOf(g, kinds...)
		if o := oneOf(g, g.offers[kind]...); o.owner.exists() && o.make() {
			// A change to an argument of an absent block, say, leaves the files as they were.
			if after := g.files(); !maps.Equal(before, after) {
				if before = after; o.owner != nil {
					kind += " of " + o.owner.address()
				}
				made = append(made, kind)
			}
		}
	}
	return g, strings.Join(made, ", ")
}

func oneOf[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) next() int {
	g.serial++
	return g.serial
}

// name returns a name that nothing has had.
func (g *generator) name(prefix string) string { return fmt.Sprint(prefix, g.next()) }

func (g *generator) offer(kind string, owner *block, change func()) {
	g.offerIf(kind, owner, func() bool { return true }, change)
}

func (g *generator) offerIf(kind string, owner *block, applies func() bool, change func()) {
	g.offers[kind] = append(g.offers[kind], offer{owner, func() bool {
		if !applies() {
			return false
		}
		change()
		return true
	}})
}

// choice returns one of some texts, and offers to take another.
func (g *generator) choice(kind string, owner *block, texts ...string) expr {
	at := g.IntN(len(texts))
	g.offer(kind, owner, func() { at = g.another(at, len(texts)) })
	return func() string { return texts[at] }
}

func (g *generator) another(at, count int) int { return (at + 1 + g.IntN(count-1)) % count }

// shared declares a local that every module has.
func (g *generator) shared(root *module, name string, value expr) {
	root.write(nil, "locals.tf", format("locals {\n"+name+" = %s\n}\n", g.route(nil, root, value)))
}

// provider configures AWS, and takes the templates that suit the configuration.
func (g *generator) provider(root *module) {
	region := "eu-west-1"
	g.offer("provider", nil, func() { region = "eu-central-1" })
	tags := &nested{header: "default_tags", absent: g.oneIn(2)}
	g.templates = slices.DeleteFunc(slices.Clone(awsTemplates()), func(t *template) bool { return t.ownTags && !tags.absent })
	g.offer("provider", nil, func() { tags.absent = !tags.absent })
	values := g.choice("provider", nil, `{ Env = "dev" }`, `{ Env = "test" }`, `{ Env = "dev", Owner = "web" }`)
	tags.arguments = []*argument{{"tags", g.route(nil, root, values)}}
	settings := body{blocks: []*nested{tags}, arguments: []*argument{
		{"region", g.route(nil, root, func() string { return strconv.Quote(region) })},
		{"skip_metadata_api_check", literal("true")},
		{"max_retries", g.choice("provider", nil, "2", "3")},
	}}
	root.write(nil, "providers.tf", format("provider \"aws\" {\n%s}\n", settings.text))
}

// fill gives a module its blocks.
func (g *generator) fill(m *module, size, depth int) {
	for range size {
		if depth < 2 && g.oneIn(6) {
			g.call(m, depth)
		} else {
			g.add(m, oneOf(g, g.templates...), nil)
		}
	}
	if depth == 0 {
		g.offer("add", nil, func() { g.add(m, oneOf(g, g.templates...), nil) })
		g.offerIf("import", nil, func() bool { return !g.aws }, func() { g.importNew(m) })
	}
}

// insert makes an empty block, at the end or else just before the block that needs it.
func (g *generator) insert(m *module, mode, typ string, before *block) *block {
	b := &block{id: g.next(), mode: mode, typ: typ, module: m, file: "main.tf"}
	b.name = fmt.Sprint(oneOf(g, "app", "jobs", "main", "logs", "edge"), b.id)
	at := len(g.blocks)
	if before != nil {
		at = slices.Index(g.blocks, before)
	}
	g.blocks = slices.Insert(g.blocks, at, b)
	return b
}

// add makes a resource or a data source.
func (g *generator) add(m *module, t *template, before *block) *block {
	b := g.insert(m, t.mode, t.typ, before)
	b.template = t
	if !t.single && before == nil {
		g.repeat(b)
	}
	b.body = g.instantiate(b, t.body, map[string]expr{})
	g.addLifecycle(b)
	g.offerRefactorings(b)
	return b
}

func (g *generator) call(m *module, depth int) {
	callee := &module{dir: "modules/" + g.name("m"), parent: m}
	g.modules = append(g.modules, callee)
	source, _ := filepath.Rel(m.dir, callee.dir)
	if m.parent == nil {
		source = "./" + source
	}
	for range oneOf(g, 1, 1, 1, 2) {
		b := g.insert(m, "module", "", nil)
		b.callee, b.needs = callee, slices.Clone(callee.calls)
		g.repeat(b)
		b.arguments = []*argument{{"source", literal(strconv.Quote(filepath.ToSlash(source)))}, {"prefix", g.objectName(b)}, {"tags", literal("local.tags")}}
		callee.calls = append(callee.calls, b)
		g.addLifecycle(b)
		g.offerRefactorings(b)
	}
	callee.write(nil, "variables.tf", literal("variable \"prefix\" {\ntype = string\n}\nvariable \"tags\" {\ntype = map(string)\n}\n"))
	callee.write(nil, "locals.tf", literal("locals {\nprefix = var.prefix\ntags = var.tags\n}\n"))
	g.fill(callee, 2+g.IntN(2), depth+1)
}

// earlier returns the blocks that b may read, of those that suit.
func (g *generator) earlier(b *block, suits func(*block) bool) []*block {
	return slices.DeleteFunc(slices.Clone(g.blocks[:slices.Index(g.blocks, b)]), func(other *block) bool {
		return !other.exists() || !suits(other)
	})
}
