package e2e

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// list is a collection that generated blocks repeat over.
type list struct {
	name string
	// kind is how the elements are written: strings, numbers, objects, mixed objects, map, set or split.
	kind string
	// source is where they are written: local, default, tfvars, environment, argument (in a call) or caller.
	source string
	// parallel says that a second list, NAME_sizes, holds the size of each element.
	parallel bool
	// elements are by environment, or under "" if all have the same.
	elements map[string][]element
}

type element struct {
	name string
	size int
}

var awkwardNames = []string{"web", "api", "10", "9", "Z", "é", "a b", `q"t`, "${x}", "jobs", "db.main"}

// expression returns the list and its sizes, as the module that has them refers to them.
func (l *list) expression() (items, sizes string) {
	switch l.source {
	case "argument":
		return l.literals("")
	case "local":
		return "local." + l.name, "local." + l.name + "_sizes"
	}
	return "var." + l.name, "var." + l.name + "_sizes"
}

func (l *list) literals(environment string) (items, sizes string) {
	elements := l.elements[environment]
	if l.kind == "map" || l.kind == "set" {
		elements = slices.SortedFunc(slices.Values(elements), func(a, b element) int { return strings.Compare(a.name, b.name) })
	}
	var itemTexts, sizeTexts []string
	for _, e := range elements {
		itemTexts, sizeTexts = append(itemTexts, l.literal(e)), append(sizeTexts, fmt.Sprintf(`"size-%d"`, e.size))
	}
	switch items = strings.Join(itemTexts, ", "); {
	case l.kind == "map":
		items = "{ " + items + " }"
	case l.kind == "split":
		items = `"` + strings.Join(itemTexts, ",") + `"`
	case l.kind == "set" && l.source == "local":
		items = "toset([" + items + "])"
	default:
		items = "[" + items + "]"
	}
	return items, "[" + strings.Join(sizeTexts, ", ") + "]"
}

func (l *list) literal(e element) string {
	quoted := address.Quote(e.name)
	switch l.kind {
	case "numbers":
		return e.name
	case "split":
		return quoted[1 : len(quoted)-1]
	case "objects":
		return fmt.Sprintf("{ name = %s, port = %d }", quoted, e.size)
	case "mixed objects":
		return fmt.Sprintf("{ name = %s, port = %s }", quoted, []string{"1", `"two"`, "true", "[4]"}[e.size%4])
	case "map":
		return fmt.Sprintf("%s = %d", quoted, e.size)
	}
	return quoted
}

// arguments returns the lines that give these values to the list's names.
func (l *list) arguments(items, sizes string) []string {
	if l.parallel {
		return []string{l.name + " = " + items, l.name + "_sizes = " + sizes}
	}
	return []string{l.name + " = " + items}
}

var listTypes = map[string]string{
	"set": "set(string)", "numbers": "list(number)",
	"objects": `list(object({ name = string, port = number, tier = optional(string, "low") }))`,
}

// declaration returns the locals or variables that hold the list.
func (l *list) declaration() string {
	items, sizes := l.literals("")
	switch l.source {
	case "argument":
		return ""
	case "local":
		return hclBlock("locals", l.arguments(items, sizes)...)
	case "default":
	default:
		items, sizes = "", ""
	}
	text := hclBlock(fmt.Sprintf("variable %q", l.name), argument("type", listTypes[l.kind]), argument("default", items))
	if l.parallel {
		text += hclBlock(fmt.Sprintf("variable %q", l.name+"_sizes"), argument("default", sizes))
	}
	return text
}

// measured returns the collection whose length is the count.
func (l *list) measured() string {
	items, _ := l.expression()
	if l.kind == "split" {
		return `split(",", ` + items + ")"
	}
	return items
}

// ordered returns the collection that takes an index. The style picks among spellings.
func (l *list) ordered(style int) string {
	switch l.kind {
	case "map":
		return "keys(" + l.measured() + ")"
	case "set":
		return spelling(style, "tolist(", "sort(") + l.measured() + ")"
	}
	return l.measured()
}

// nameOf returns the name of an element.
func (l *list) nameOf(element string, style int) string {
	if strings.HasSuffix(l.kind, "objects") {
		return spelling(style, element+".name", element+`["name"]`, "lookup("+element+`, "name")`)
	}
	return element
}
