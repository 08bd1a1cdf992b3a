package e2e

import (
	"fmt"
	"slices"
	"strings"
)

// repetition is how a generated block gets its instances.
type repetition int

const (
	single    repetition = iota
	optional             // count is 1, or rests on var.on
	counted              // count is the length of a list
	following            // count is that of another block
	keyed                // for_each is over a list
)

// block is a generated resource or module call.
//
// Each of its objects has a label as its input or filename: the tags of its calls and its block, and their elements.
// No edit changes what a label stands for, so a real plan shows which objects are still wanted, and at which address.
type block struct {
	// kind is terraform_data, local_file or module.
	kind, name, tag string
	// style picks among spellings that mean the same.
	style int

	repetition repetition
	guarded    bool
	list       *list
	leader     *block
	// tagInList says that the list's only element is the tag, which keeps the label of a block that gains a count.
	tagInList bool

	// version and values make up the argument that replaces the object. Each value is one of valueForms.
	version    int
	values     []int
	references []*reference

	lifecycle              []string
	dependsOn, triggeredBy *block
	provisioner            bool

	callee *module
	// lists holds what a call passes for each list of the callee.
	lists map[*list]*list
	// wraps is the block that this call was made for, and wrapper is the reverse.
	wraps, wrapper *block
	deleted        bool
}

func (b *block) address() string { return b.kind + "." + b.name }

// outside returns how the module in which the block was first written refers to it.
func (b *block) outside() string {
	if b.wrapper != nil {
		return b.wrapper.address() + ".this"
	}
	return b.address()
}

func (b *block) count() string {
	switch b.repetition {
	case optional:
		if b.guarded {
			return "var.on ? 1 : 0"
		}
		return "1"
	case counted:
		length := "length(" + b.list.measured() + ")"
		if b.guarded {
			return spelling(b.style, "var.on ? "+length+" : 0", "!var.on ? 0 : "+length, "var.on && "+length+" > 0 ? "+length+" : 0")
		}
		return spelling(b.style, length, length, `"${`+length+`}"`, "local."+b.list.name+"_count", length)
	case following:
		return spelling(b.style, b.leader.count(), "length("+b.leader.address()+")", "length("+b.leader.address()+"[*].id)")
	}
	return ""
}

func (b *block) forEach() string {
	if b.repetition != keyed {
		return ""
	}
	return fmt.Sprintf("toset([for e in %s : tostring(%s)])", b.list.ordered(0), b.list.nameOf("e", 0))
}

// element returns the instance's element of the list, and the name of that.
func (b *block) element() (element, name string) {
	if b.repetition == keyed {
		return "each.key", "each.key"
	}
	ordered := b.list.ordered(b.style / 7)
	element = spelling(b.style/11, ordered+"[count.index]", "element("+ordered+", count.index)")
	return element, b.list.nameOf(element, b.style/13)
}

// label returns the label as a template, without quotes.
func (b *block) label(scope string) string {
	switch {
	case b.tagInList:
		_, name := b.element()
		return scope + "${" + name + "}"
	case b.repetition == following && b.style/17%2 == 0:
		return fmt.Sprintf("%s%s<${%s[count.index].%s}>", scope, b.tag, b.leader.address(), labelArgument(b.leader.kind))
	case b.list != nil:
		_, name := b.element()
		return scope + b.tag + "<${" + name + "}>"
	}
	return scope + b.tag
}

func labelArgument(kind string) string {
	if kind == "local_file" {
		return "filename"
	}
	return "input"
}

// valueForms are what a block over a list does with its position. The last three use the position itself.
var valueForms = []string{
	"NAME", "ELEMENT", `"n-${NAME}"`, "SIZES[count.index]", "element(SIZES, count.index)", "{ (NAME) = 1 }",
	`[for each in ["u", "v"] : "${each}${NAME}"]`, "[for count in [{ index = 7 }] : count.index]", "MAP[NAME]", "values(MAP)[count.index]",
	`cidrsubnet("10.0.0.0/16", 8, count.index + 1)`, `element(["even", "odd"], count.index)`, `"host-${count.index}"`,
}

var followerForms = []string{
	"@[count.index].id", "element(@.*.id, count.index)", "element(@[*].id, count.index)", "element(@, count.index).id",
	"@.*.id[count.index]", `element(concat(@[*].id, [""]), count.index)`,
}

// value returns the argument that replaces the object.
func (b *block) value() string {
	values := []string{fmt.Sprintf(`"v%d"`, b.version)}
	if b.repetition == following {
		values = append(values, strings.ReplaceAll(spelling(b.style/19, followerForms...), "@", b.leader.address()))
	}
	for _, i := range b.values {
		element, name := b.element()
		items, sizes := b.list.expression()
		switch form := valueForms[i]; {
		case strings.Contains(form, "SIZES") && !b.list.parallel, strings.Contains(form, "MAP") && b.list.kind != "map":
		case b.repetition == keyed && (strings.Contains(form, "count.index") || strings.Contains(form, "for each")):
		default:
			values = append(values, strings.NewReplacer("NAME", name, "ELEMENT", element, "SIZES", sizes, "MAP", items).Replace(form))
		}
	}
	return "[" + strings.Join(append(values, uses(b.references)...), ", ") + "]"
}

func (b *block) render(home *module) string {
	lines := []string{argument("count", b.count()), argument("for_each", b.forEach())}
	label, value := b.label(home.scope()), b.value()
	if home.takesValue {
		value = "[var.value, " + value[1:]
	}
	header := fmt.Sprintf("resource %q %q", b.kind, b.name)
	switch b.kind {
	case "terraform_data":
		lines = append(lines, `input = "`+label+`"`, "triggers_replace = "+value)
	case "local_file":
		lines = append(lines, `filename = "`+label+`"`, "content = jsonencode("+value+")")
	default:
		header, lines = fmt.Sprintf("module %q", b.name), append(lines, b.callArguments(home, label, value)...)
	}
	if on := b.dependsOn; on != nil && !on.deleted {
		lines = append(lines, "depends_on = ["+strings.TrimSuffix(on.outside(), ".this")+b.dependedInstance()+"]")
	}
	if b.provisioner && b.repetition == counted {
		lines = append(lines, hclBlock(`provisioner "local-exec"`, "when = destroy", `command = "echo ${count.index}"`))
	}
	if lifecycle := b.lifecycleLines(); len(lifecycle) > 0 {
		lines = append(lines, hclBlock("lifecycle", lifecycle...))
	}
	return hclBlock(header, lines...)
}

func (b *block) dependedInstance() string {
	if on := b.dependsOn; on.repetition == counted && on.wrapper == nil && b.style/23%2 == 0 {
		return "[0]"
	}
	return ""
}

func (b *block) callArguments(home *module, label, value string) []string {
	if label += "_"; b.wraps != nil {
		// The block inside must keep the label and the value that it had here.
		if label, value = home.scope(), "var.value"; home.root {
			value = "null"
		}
	}
	lines := []string{fmt.Sprintf("source = %q", home.pathTo(b.callee)), `scope = "` + label + `"`, "on = var.on", "value = " + value}
	for _, l := range b.callee.lists {
		if passed := b.lists[l]; passed != nil {
			lines = append(lines, l.arguments(passed.expression())...)
		}
	}
	return lines
}

func (b *block) lifecycleLines() []string {
	by := b.triggeredBy
	switch {
	case by == nil || by.deleted || by.wrapper != nil:
		return b.lifecycle
	case by == b.leader:
		return slices.Concat(b.lifecycle, []string{"replace_triggered_by = [" + by.address() + "[count.index]]"})
	}
	return slices.Concat(b.lifecycle, []string{"replace_triggered_by = [" + by.address() + "]"})
}

// spelling picks one of some ways to write the same thing.
func spelling(style int, options ...string) string { return options[style%len(options)] }

// argument returns a line of a block, or nothing for an empty value.
func argument(name, value string) string {
	if value == "" {
		return ""
	}
	return name + " = " + value
}

// hclBlock leaves out empty lines, and the indenting to the formatter.
func hclBlock(header string, lines ...string) string {
	text := header + " {\n"
	for _, line := range lines {
		if line != "" {
			text += strings.TrimRight(line, "\n") + "\n"
		}
	}
	return text + "}\n\n"
}
