package edits

import (
	"slices"
	"strings"
)

// lifecycle holds the meta-arguments of a block, but for count and for_each.
type lifecycle struct {
	dependsOn           []*block
	triggers            []piece
	ignored             string
	createBeforeDestroy bool
}

func (l *lifecycle) text() (text string) {
	var dependencies, triggers []string
	for _, other := range l.dependsOn {
		if other.exists() {
			dependencies = append(dependencies, other.address())
		}
	}
	for _, trigger := range l.triggers {
		if trigger.owner.exists() {
			triggers = append(triggers, trigger.text())
		}
	}
	if l.createBeforeDestroy {
		text += "create_before_destroy = true\n"
	}
	if l.ignored != "" {
		text += "ignore_changes = " + l.ignored + "\n"
	}
	if len(triggers) > 0 {
		text += "replace_triggered_by = [" + strings.Join(triggers, ", ") + "]\n"
	}
	if text != "" {
		text = "lifecycle {\n" + text + "}\n"
	}
	if len(dependencies) > 0 {
		text += "depends_on = [" + strings.Join(dependencies, ", ") + "]\n"
	}
	return text
}

// addLifecycle may give a block each meta-argument, and offers to add or take away each.
func (g *generator) addLifecycle(b *block) {
	toggle := func(rarity int, change func()) {
		if g.oneIn(rarity) {
			change()
		}
		g.offer("lifecycle", b, change)
	}
	toggle(map[string]int{"resource": 8, "data": 2, "module": 3}[b.mode], func() {
		others := g.earlier(b, func(other *block) bool {
			return other.module == b.module && other.mode != "data" && (b.callee == nil || other.callee != b.callee)
		})
		if b.dependsOn != nil || len(others) == 0 {
			b.dependsOn = nil
		} else {
			b.dependsOn = []*block{oneOf(g, others...)}
		}
	})
	if b.mode != "resource" {
		return
	}
	toggle(10, func() { b.createBeforeDestroy = !b.createBeforeDestroy })
	toggle(6, func() {
		if b.ignored != "" {
			b.ignored = ""
		} else {
			b.ignored = g.ignorable(b)
		}
	})
	toggle(7, func() {
		others := g.earlier(b, func(other *block) bool { return other.module == b.module && other.mode == "resource" && !other.empty() })
		if b.triggers != nil || len(others) == 0 {
			b.triggers = nil
		} else {
			b.triggers = []piece{g.trigger(b, oneOf(g, others...))}
		}
	})
}

func (g *generator) ignorable(b *block) string {
	options := []string{"all"}
	for _, a := range b.arguments {
		if a.isSet() {
			options = append(options, "["+a.name+"]")
		}
		if slices.Contains([]string{"tags", "triggers", "keepers"}, a.name) && a.isSet() {
			options = append(options, "["+a.name+`["Role"]]`, "["+a.name+"]")
		}
	}
	for _, n := range b.blocks {
		if !strings.HasPrefix(n.header, "dynamic") {
			options = append(options, "["+n.header+"]")
		}
	}
	return oneOf(g, options...)
}

// trigger returns an element of replace_triggered_by: a resource, an instance or an attribute.
func (g *generator) trigger(b, other *block) piece {
	if g.oneIn(3) {
		return piece{owner: other, text: other.address}
	}
	attribute := ""
	if reads := other.template.reads; len(reads) > 0 && g.oneIn(2) {
		attribute = "." + oneOf(g, reads...)
	}
	other.needed = true
	return piece{owner: other, text: func() string {
		if b.repetition == forEachBlock && b.keys == other.keys {
			return other.address() + "[each.key]" + attribute
		}
		return other.address() + other.first() + attribute
	}}
}
