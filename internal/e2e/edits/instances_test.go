package edits

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type repetition int

const (
	single repetition = iota
	countFlag
	countNumber
	countList
	forEachSet
	forEachMap
	// forEachBlock has an instance for each of another block.
	forEachBlock
)

// instances is the count or for_each of a block.
type instances struct {
	repetition repetition
	over       expr
	// keys are the elements. A flag is on if there is one.
	keys *[]string
	// needed is set once something fails without the first instance.
	needed bool
}

func (r *instances) text() string {
	if r.repetition == single {
		return ""
	}
	layout := map[repetition]string{countFlag: "count = %s ? 1 : 0", countNumber: "count = %s", countList: "count = length(%s)", forEachSet: "for_each = toset(%s)"}
	return fmt.Sprintf(cmp.Or(layout[r.repetition], "for_each = %s"), r.over()) + "\n"
}

// suffix is the part of a template that tells instances apart.
func (r *instances) suffix() string {
	switch r.repetition {
	case single, countFlag:
		return ""
	case countNumber:
		return "-${count.index}"
	case countList:
		return "-${" + r.over() + "[count.index]}"
	}
	return "-${each.key}"
}

func (r *instances) empty() bool { return r.keys != nil && len(*r.keys) == 0 }

// first returns the index of one instance.
func (r *instances) first() string {
	switch {
	case r.repetition == single:
		return ""
	case r.repetition < forEachSet:
		return "[0]"
	}
	return fmt.Sprintf("[%q]", slices.Min(*r.keys))
}

// read returns a string made from an attribute of the instances, however many there are.
func (r *instances) read(address, attribute string, style int) string {
	layouts := []string{`join("-", [for v in %s : v.%s])`, `join("-", values(%s)[*].%s)`, "%s" + r.first() + ".%s"}
	switch r.repetition {
	case single:
		layouts = []string{"%s.%s"}
	case countFlag:
		layouts = []string{`try(%s[0].%s, "none")`, `coalesce(one(%s[*].%s), "none")`, `length(%[1]s) > 0 ? %[1]s[0].%[2]s : "none"`}
	case countNumber, countList:
		layouts[1] = `join("-", %s[*].%s)`
	}
	return fmt.Sprintf(layouts[style%len(layouts)], address, attribute)
}

func quoted(words []string) string {
	if len(words) == 0 {
		return "[]"
	}
	return `["` + strings.Join(words, `", "`) + `"]`
}

// repeat may give a block a count or a for_each.
func (g *generator) repeat(b *block) {
	g.offerIf("repetition", b, func() bool { return b.repetition == single || b.repetition == countList }, func() { g.convert(b) })
	if !g.oneIn(3) {
		return
	}
	leaders := g.earlier(b, func(other *block) bool {
		return other.module == b.module && other.mode == "resource" && other.repetition >= forEachSet
	})
	if len(leaders) > 0 && b.callee == nil && g.oneIn(2) {
		leader := oneOf(g, leaders...)
		b.instances, b.needs = instances{repetition: forEachBlock, over: leader.address, keys: leader.keys}, append(b.needs, leader)
		return
	}
	g.setRepetition(b, oneOf(g, countFlag, countNumber, countList, forEachSet, forEachMap))
}

func (g *generator) setRepetition(b *block, kind repetition) {
	keys := []string{"api", "web", "db"}[:2+g.IntN(2)]
	over := func() string { return quoted(keys) }
	switch kind {
	case countFlag:
		if keys = keys[:1]; b.callee == nil && !b.needed && g.oneIn(3) {
			keys = nil
		}
		over = func() string { return strconv.FormatBool(len(keys) > 0) }
	case countNumber:
		over = func() string { return strconv.Itoa(len(keys)) }
	case forEachMap:
		size := g.choice("value", b, `"small"`, `"large"`)
		over = func() string {
			text := "{\n"
			for _, key := range keys {
				text += fmt.Sprintf("%s = { size = %s }\n", key, cmp.Or(map[string]string{"web": size()}[key], `"tiny"`))
			}
			return text + "}"
		}
	}
	b.repetition, b.keys = kind, &keys
	if b.over = g.route(b, b.module, over); kind == countList {
		b.over = g.local(b, b.module, b.over)
	}
	if kind == countFlag {
		g.offerIf("instances", b, func() bool { return !b.needed }, func() { keys = []string{"api"}[len(keys):] })
		return
	}
	g.offer("instances", b, func() {
		switch at := g.IntN(len(keys)); g.IntN(5) {
		case 0:
			keys = append(keys, g.name("new"))
		case 1:
			keys = slices.Insert(keys, at, g.name("new"))
		case 2:
			keys[at] = g.name("renamed")
		case 3:
			slices.Reverse(keys)
		default:
			if len(keys) > 1 {
				keys = slices.Delete(keys, at, at+1)
			}
		}
	})
}

// convert gives a block a count, or turns its count into a for_each, mostly with moved blocks.
func (g *generator) convert(b *block) {
	recorded := b.mode != "data" && !g.oneIn(3)
	if b.repetition == single {
		if g.setRepetition(b, oneOf(g, countFlag, countFlag, countNumber, forEachSet)); recorded {
			b.module.recordMove(b, b.address(), b.address()+b.first())
		}
		return
	}
	b.repetition = forEachSet
	for i, key := range *b.keys {
		if recorded {
			b.module.recordMove(b, fmt.Sprintf("%s[%d]", b.address(), i), fmt.Sprintf("%s[%q]", b.address(), key))
		}
	}
}
