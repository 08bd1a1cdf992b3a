package imports

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// block is an import block as text. Its for_each is a set, a map or a tuple, and never a list, which OpenTofu rejects.
type block struct {
	forEach, to, id string
}

func (b block) String() string {
	if b.forEach == "" {
		return "import {\nto = " + b.to + "\nid = " + b.id + "\n}\n"
	}
	return "import {\nfor_each = " + b.forEach + "\n\nto = " + b.to + "\nid = " + b.id + "\n}\n"
}

// target writes an address, with expressions for the keys at some positions.
func target(at address.Address, keys map[int]string) string {
	steps := make([]string, len(at))
	for i, step := range at {
		if steps[i] = step.String(); keys[i] != "" {
			steps[i] = step.Block().String() + "[" + keys[i] + "]"
		}
	}
	return strings.Join(steps, ".")
}

// fieldName names the key at a position within an element of for_each.
func fieldName(at address.Address, i int) string {
	if i == len(at)-1 {
		return "key"
	}
	if name := at[i].Name + "_key"; !slices.ContainsFunc(at[:i], func(step address.Step) bool { return step.Name == at[i].Name }) {
		return name
	}
	return "key" + strconv.Itoa(i+1)
}

// blocks writes the entries of one resource block. With separate, each instance gets a block of its own.
func (p printer) blocks(entries []*entry, separate bool) []block {
	type likeness struct {
		guard string
		conversion
	}
	var (
		blocks []block
		order  []likeness
	)
	groups := map[likeness][]*entry{}
	for _, e := range entries {
		p.constants = e.constants
		if !e.at.Known() {
			blocks = append(blocks, p.looped(e))
			continue
		}
		like := likeness{p.optional(e.guard(0, len(e.levels))), e.conversion}
		if separate {
			blocks = append(blocks, p.listed([]*entry{e}, like.guard))
		} else if groups[like] = append(groups[like], e); len(groups[like]) == 1 {
			order = append(order, like)
		}
	}
	for _, like := range order {
		blocks = append(blocks, p.listed(groups[like], like.guard))
	}
	return blocks
}

// optional prints a guard, or nothing if it always holds.
func (p printer) optional(guard *term.Term) string {
	if guard.Equal(term.True) {
		return ""
	}
	return p.condition(guard)
}

func guarded(guard, collection, empty string) string {
	if guard == "" {
		return collection
	}
	return guard + " ? " + collection + " : " + empty
}

// listed writes one block for entries whose keys are known.
func (p printer) listed(entries []*entry, guard string) block {
	first, values := entries[0], make([]string, len(entries))
	var varying []int
	for i, e := range entries {
		p.constants = e.constants
		values[i] = p.print(e.value)
	}
	for i := range first.at {
		if slices.ContainsFunc(entries, func(e *entry) bool { return e.at[i].Key != first.at[i].Key }) {
			varying = append(varying, i)
		}
	}
	switch {
	case len(entries) == 1:
		return single(first, values[0], guard)
	case len(varying) == 1 && first.at[varying[0]].Key.Kind == address.StringKey:
		return byKey(entries, varying[0], values, guard)
	case len(varying) == 1 && guard == "" && first.test == "" && countFromZero(entries, varying[0]):
		return block{"[\n" + strings.Join(values, ",\n") + ",\n]", target(first.at, map[int]string{varying[0]: "each.key"}), first.id("each.value")}
	}
	return byRow(entries, varying, values, guard)
}

func countFromZero(entries []*entry, level int) bool {
	for i, e := range entries {
		if e.at[level].Key != address.Index(i) {
			return false
		}
	}
	return true
}

func single(e *entry, value, guard string) block {
	if e.test == "" && guard == "" {
		return block{"", e.at.String(), e.id(value)}
	}
	values := "[" + value + "]"
	if name := e.valueName(); e.test != "" {
		values = "[for " + name + " in " + values + " : " + name + e.filter(name) + "]"
	}
	return block{"toset(" + guarded(guard, values, "[]") + ")", e.at.String(), e.id("each.key")}
}

func byKey(entries []*entry, level int, values []string, guard string) block {
	first, table := entries[0], "{\n"
	for i, e := range entries {
		table += address.Quote(e.at[level].Key.Name) + " = " + values[i] + "\n"
	}
	table += "}"
	if name := first.valueName(); first.test != "" {
		table = "{ for key, " + name + " in " + table + " : key => " + name + first.filter(name) + " }"
	}
	return block{guarded(guard, table, "{}"), target(first.at, map[int]string{level: "each.key"}), first.id("each.value")}
}

func byRow(entries []*entry, varying []int, values []string, guard string) block {
	first, keys, name := entries[0], map[int]string{}, entries[0].valueName()
	var rows strings.Builder
	for i, e := range entries {
		rows.WriteString("{ ")
		for _, level := range varying {
			keys[level] = "each.value." + fieldName(e.at, level)
			rows.WriteString(fieldName(e.at, level) + " = " + scalar(keyTerm(e.at[level].Key)) + ", ")
		}
		rows.WriteString(name + " = " + values[i] + " },\n")
	}
	forEach := "[\n" + rows.String() + "]"
	if first.test != "" {
		forEach = "[for row in " + forEach + " : row" + first.filter("row."+name) + "]"
	}
	if guard != "" {
		// A conditional gives a list, and flatten a tuple.
		forEach = "flatten(" + guarded(guard, forEach, "[]") + ")"
	}
	return block{forEach, target(first.at, keys), first.id("each.value." + name)}
}

// looped writes the block of an entry that has unknown keys.
func (p printer) looped(e *entry) block {
	var open []int
	for i, l := range e.levels {
		if l.repeat == nil {
			continue
		}
		if slices.ContainsFunc(open, func(outer int) bool { return e.levels[outer].KeyTerm.Equal(l.KeyTerm) }) {
			p.fail("it repeats over the same collection as its module call: name each instance")
		}
		open = append(open, i)
	}
	if l := e.levels[open[0]]; len(open) == 1 && e.test == "" && e.guard(0, len(e.levels)).Equal(term.True) {
		forEach := p.print(l.repeat)
		if l.counted() {
			forEach = "[for index in range(" + forEach + ") : index]"
		}
		return block{forEach, target(e.at, map[int]string{open[0]: "each.key"}), e.id(p.within(l, "each.key", "each.value").print(e.value))}
	}
	keys := map[int]string{}
	for _, i := range open {
		keys[i] = "each.value." + fieldName(e.at, i)
	}
	return block{"flatten(" + p.rows(e, open, 0, "") + ")", target(e.at, keys), e.id("each.value." + e.valueName())}
}

// within returns a printer for the inside of a loop over a level's keys.
func (p printer) within(l level, key, value string) printer {
	p = p.binding(l.KeyTerm, key)
	if l.counted() || l.repeat.IsCall("toset") {
		return p
	}
	return p.binding(l.repeat.Index(l.KeyTerm), value)
}

// rows writes nested loops over the open levels, starting with the guards from one level on.
// Fields are the keys of the loops around them.
func (p printer) rows(e *entry, open []int, from int, fields string) string {
	if len(open) == 0 {
		value, guard := p.print(e.value), p.optional(e.guard(from, len(e.levels)))
		row := "{ " + fields + e.valueName() + " = " + value + " }"
		switch {
		case e.test != "":
			row = "[for row in [" + row + "] : row" + e.filter("row."+e.valueName()) + "]"
		case guard != "":
			row = "[" + row + "]"
		}
		return guarded(guard, row, "[]")
	}
	l, key := e.levels[open[0]], fieldName(e.at, open[0])
	value := strings.Replace(key, "key", "value", 1)
	inner := p.within(l, key, value).rows(e, open[1:], open[0]+1, fields+key+" = "+key+", ")
	header := key + ", " + value + " in " + p.operand(l.repeat)
	if l.counted() {
		header = key + " in range(" + p.print(l.repeat) + ")"
	} else if !regexp.MustCompile(`\b` + value + `\b`).MatchString(inner) {
		header = key + ", _ in " + p.operand(l.repeat)
	}
	return guarded(p.optional(e.guard(from, open[0]+1)), "[\nfor "+header+" : "+inner+"\n]", "[]")
}
