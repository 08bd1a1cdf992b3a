package edits

import (
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var (
	//go:embed testdata/local.hcl
	localSource string
	//go:embed testdata/aws.hcl
	awsSource string

	localTemplates = sync.OnceValue(func() []*template { return parseTemplates(localSource) })
	awsTemplates   = sync.OnceValue(func() []*template { return parseTemplates(awsSource) })
)

// template says how people write a type. testdata/local.hcl explains the notation.
type template struct {
	mode, typ  string
	reads      []string
	single     bool
	ownTags    bool
	importedBy string
	body       templateBody
}

type templateBody struct {
	header    string
	optional  bool
	arguments []templateArgument
	blocks    []templateBody
}

type templateArgument struct {
	name    string
	options []string
}

func parseTemplates(source string) (templates []*template) {
	file, diags := hclsyntax.ParseConfig([]byte(source), "templates", hcl.InitialPos)
	if diags.HasErrors() {
		panic(diags)
	}
	for _, b := range file.Body.(*hclsyntax.Body).Blocks {
		t := &template{mode: b.Type, typ: b.Labels[0]}
		t.body = t.parseBody([]byte(source), b.Body)
		templates = append(templates, t)
	}
	return templates
}

func (t *template) parseBody(source []byte, parsed *hclsyntax.Body) (b templateBody) {
	inOrder := func(x, y *hclsyntax.Attribute) int { return x.SrcRange.Start.Byte - y.SrcRange.Start.Byte }
	for _, attribute := range slices.SortedFunc(maps.Values(parsed.Attributes), inOrder) {
		options := []hclsyntax.Expression{attribute.Expr}
		if call, ok := attribute.Expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "pick" {
			options = call.Args
		}
		a := templateArgument{name: attribute.Name}
		for _, option := range options {
			a.options = append(a.options, string(option.Range().SliceBytes(source)))
		}
		switch a.name {
		case "READS":
			t.reads = a.options
		case "SINGLE":
			t.single = true
		case "OWN_TAGS":
			t.ownTags = true
		case "IMPORT":
			t.importedBy = a.options[0]
		case "OPTIONAL":
			b.optional = true
		default:
			b.arguments = append(b.arguments, a)
		}
	}
	for _, inner := range parsed.Blocks {
		n := t.parseBody(source, inner.Body)
		n.header = string(inner.DefRange().SliceBytes(source))
		b.blocks = append(b.blocks, n)
	}
	return b
}

// instantiate makes a body of a block. Shared holds the values that several of its arguments read.
func (g *generator) instantiate(b *block, t templateBody, shared map[string]expr) (made body) {
	for _, ta := range t.arguments {
		a := g.argument(b, ta, shared)
		if strings.HasPrefix(a.name, "SHARED") {
			shared[a.name] = func() string { return a.value() }
		} else {
			made.arguments = append(made.arguments, a)
		}
	}
	for _, inner := range t.blocks {
		n := &nested{header: inner.header, body: g.instantiate(b, inner, shared), absent: inner.optional && g.oneIn(2)}
		made.blocks = append(made.blocks, n)
		if !inner.optional {
			continue
		}
		toDynamic := func() { n.condition = g.route(b, b.module, func() string { return strconv.FormatBool(!n.absent) }) }
		if g.oneIn(4) {
			toDynamic()
		}
		g.offer("nested block", b, func() { n.absent = !n.absent })
		g.offer("rewrite", b, toDynamic)
	}
	if blocks := made.blocks; len(blocks) > 1 {
		g.offer("order", b, func() { slices.Reverse(blocks) })
	}
	return made
}

func (g *generator) argument(b *block, t templateArgument, shared map[string]expr) *argument {
	a, at := &argument{name: t.name}, g.IntN(len(t.options))
	if t.options[0] == "null" && g.oneIn(3) {
		at = 0
	}
	allConstant := !slices.ContainsFunc(t.options, func(option string) bool {
		_, ok := constant(option)
		return !ok || placeholder.MatchString(option)
	})
	current := func() string { return t.options[at] }
	set := func() { a.value = g.expand(b, current(), shared) }
	if set(); allConstant && len(t.options) > 1 && g.oneIn(2) {
		a.value, set = g.route(b, b.module, current), func() {}
	}
	if len(t.options) > 1 {
		g.offer("argument", b, func() {
			at = g.another(at, len(t.options))
			set()
		})
	}
	g.offerIf("rewrite", b, a.isSet, func() { a.value = g.rewrite(b, a.value) })
	return a
}

var placeholder = regexp.MustCompile(`\b(NAME|TEXT|DOCUMENT|MAP|POLICY|TRUST|SERIAL|SHARED\w*)\b|\b([a-z0-9_]+)\.(ANY|OWN|LAST)\b(\.\w+)`)

// expand fills the placeholders of an expression.
func (g *generator) expand(b *block, text string, shared map[string]expr) expr {
	var parts []expr
	layout := placeholder.ReplaceAllStringFunc(strings.ReplaceAll(text, "%", "%%"), func(word string) string {
		var part expr
		switch match := placeholder.FindStringSubmatch(word); word {
		case "NAME":
			part = g.objectName(b)
		case "TEXT":
			part = g.text(b, 0)
		case "DOCUMENT":
			part = g.document(b)
		case "MAP":
			part = g.stringMap(b)
		case "POLICY", "TRUST":
			part = g.policy(b, word == "TRUST")
		case "SERIAL":
			part = literal(strconv.Itoa(b.id % 250))
		case match[1]:
			part = shared[word]
		default:
			to := g.blockOfType(b, match[2], match[3])
			read := func(address string) string { return address + to.first() + match[4] }
			if to.needed = true; match[3] == "ANY" {
				part = g.reference(b, to, read)
			} else {
				part, b.needs = func() string { return read(to.address()) }, append(b.needs, to)
			}
		}
		parts = append(parts, part)
		return "%s"
	})
	return format(layout, parts...)
}

// blockOfType returns a resource that b may read, and adds one if need be.
func (g *generator) blockOfType(b *block, typ, which string) *block {
	for _, other := range slices.Backward(b.needs) {
		if which == "LAST" && other.typ == typ {
			return other
		}
	}
	found := g.earlier(b, func(other *block) bool {
		// The instances of a module would collide in an object that they share, as subnets do in a network.
		return other.mode == "resource" && other.typ == typ && !other.empty() && (other.module == b.module || !b.module.repeated())
	})
	if len(found) > 0 && which == "ANY" {
		return oneOf(g, found...)
	}
	return g.add(b.module, g.templates[slices.IndexFunc(g.templates, func(t *template) bool { return t.mode == "resource" && t.typ == typ })], b)
}
