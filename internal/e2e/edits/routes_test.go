package edits

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// constant returns the value of an expression that reads and calls nothing.
func constant(text string) (cty.Value, bool) {
	parsed, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal, false
	}
	value, diags := parsed.Value(nil)
	return value, !diags.HasErrors()
}

func (g *generator) local(owner *block, m *module, value expr) expr {
	name := g.name("l")
	m.write(owner, "locals.tf", format("locals {\n"+name+" = %s\n}\n", value))
	return literal("local." + name)
}

func (g *generator) variable(owner *block, m *module, settings expr) string {
	name := g.name("v")
	m.write(owner, "variables.tf", format("variable \""+name+"\" {\n%s}\n", settings))
	return name
}

// input passes a value from the parent of a module.
func (g *generator) input(owner *block, m *module, value expr) expr {
	return literal("var." + g.setVariable(owner, m, g.variable(owner, m, literal("")), value))
}

// setVariable gives a variable a value: in the calls of its module, or in a var file.
func (g *generator) setVariable(owner *block, m *module, name string, value expr) string {
	if m.parent != nil {
		m.inputs = append(m.inputs, piece{owner, name, value})
	} else {
		m.write(owner, oneOf(g, "terraform.tfvars", "terraform.tfvars", "site.auto.tfvars"), format(name+" = %s\n", value))
	}
	return name
}

// route returns an expression of a module that gives a constant, by one of the ways in which people keep settings.
func (g *generator) route(owner *block, m *module, value expr) expr {
	outside := func() expr {
		if m.parent == nil {
			return value
		}
		return g.route(owner, m.parent, value)
	}
	switch g.IntN(16) {
	case 0, 1:
		return g.local(owner, m, g.route(owner, m, value))
	case 2, 3:
		name, overridden := g.variable(owner, m, format("default = %s\n", value)), false
		g.offerIf("rewrite", owner, func() bool { return !overridden }, func() {
			overridden = true
			g.setVariable(owner, m, name, literal(value()))
		})
		return literal("var." + name)
	case 4, 5, 6:
		return g.input(owner, m, outside())
	case 7:
		file := g.name("settings") + ".yaml"
		m.write(owner, file, func() string {
			v, _ := constant(value())
			text, _ := ctyjson.SimpleJSONValue{Value: v}.MarshalJSON() // a constant has no unknown part
			return "value: " + string(text) + "\n"
		})
		return format("%s.value", g.local(owner, m, literal(`yamldecode(file("${path.module}/`+file+`"))`)))
	case 8:
		return format(oneOf(g, `lookup(%s, "prod", null)`, `%s["prod"]`, `try(%[1]s.staging, %[1]s.prod)`), g.local(owner, m, format("{ prod = %s }", value)))
	case 9:
		return format("%s.size", g.local(owner, m, format("merge({ size = null, zone = 1 }, %s)", g.input(owner, m, format("{ size = %s }", outside())))))
	case 10:
		name := g.variable(owner, m, literal("type = object({ wanted = any, spare = optional(number, 1) })\n"))
		return literal("var." + g.setVariable(owner, m, name, format("{ wanted = %s }", outside())) + ".wanted")
	}
	return value
}

// rewrite returns other text for the same value.
func (g *generator) rewrite(b *block, value expr) expr {
	text := value()
	v, isConstant := constant(text)
	isString := strings.HasPrefix(text, `"`)
	switch {
	case isString && g.oneIn(2):
		return format(oneOf(g, `format("%%s", %s)`, `join("", [%s])`, `tostring(%s)`), value)
	case isConstant && v.Type() == cty.Number && g.oneIn(3):
		return literal(oneOf(g, `"`+text+`"`, text+" * 1"))
	case isConstant:
		return g.route(b, b.module, literal(text))
	case strings.Contains(text, "each.") || strings.Contains(text, "count.") || strings.Contains(text, ".value"):
		return value
	}
	return g.local(b, b.module, value)
}

// reference lets one block read another, through the outputs and inputs between them.
// At each step it passes either what is read, or the whole resource or module.
func (g *generator) reference(from, to *block, read func(address string) string) expr {
	from.needs = append(from.needs, to)
	value := expr(to.address)
	narrow := func(now bool) {
		if whole, rest := value, read; now {
			value, read = func() string { return rest(whole()) }, func(text string) string { return text }
		}
	}
	m := to.module
	for ; !m.contains(from.module); m = m.parent {
		narrow(!g.oneIn(4))
		name, call, rest := g.name("o"), m.calls[0], read
		m.write(from, "outputs.tf", format("output \""+name+"\" {\nvalue = %s\n}\n", value))
		call.needed, value = true, call.address
		read = func(text string) string { return rest(text + call.first() + "." + name) }
	}
	narrow(!g.oneIn(4))
	if g.oneIn(5) {
		value = g.local(from, m, value)
	}
	var passDown func(*module) expr
	passDown = func(inner *module) expr {
		if inner == m {
			return value
		}
		return g.input(from, inner, passDown(inner.parent))
	}
	value = passDown(from.module)
	narrow(true)
	return value
}
