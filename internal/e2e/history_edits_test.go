package e2e

import (
	"fmt"
	"maps"
	"slices"
)

// handEdit is a change that a person made to a generated workspace.
type handEdit struct {
	title string
	// record is the `move` command that makes up for the edit, if there is one.
	record []string
	// list is the list that was edited, and shifts says that its elements themselves are as they were.
	list   *list
	shifts bool
}

// placed is a block with the module that declares it.
type placed struct {
	*block
	home *module
}

// pickBlock returns a random block among those that suit.
func (g *generator) pickBlock(suits func(placed) bool) (found placed, ok bool) {
	var all []placed
	for _, m := range reachable(g.roots) {
		for _, b := range m.blocks {
			if suits(placed{b, m}) {
				all = append(all, placed{b, m})
			}
		}
	}
	if len(all) == 0 {
		return placed{}, false
	}
	return oneOf(g, all...), true
}

// standsAlone reports whether a block can go or change its repetition while the others stay valid.
func (p placed) standsAlone() bool {
	return p.wraps == nil && p.wrapper == nil && !slices.ContainsFunc(p.home.blocks, func(b *block) bool { return b.leader == p.block })
}

func (p placed) String() string { return p.address() + " in " + p.home.dir }

func (p placed) move(from, to string) []string {
	return []string{"move", "--module", p.home.dir, from, to}
}

// editByHand makes one of these edits. Each returns nil if the workspace has no place for it.
func (g *generator) editByHand(edits ...func() *handEdit) *handEdit {
	for _, i := range g.Perm(len(edits)) {
		if edit := edits[i](); edit != nil {
			return edit
		}
	}
	return g.rename()
}

func (g *generator) anyEdit() *handEdit {
	return g.editByHand(g.rename, g.rename, g.moveIntoModule, g.moveOutOfModule, g.changeList, g.changeList, g.changeList, g.changeList,
		g.changeRepetition, g.changeRepetition, g.changeArgument, g.deleteBlock)
}

// readdressed finishes an edit that changed an address. Sometimes the person writes the moved block too.
func (g *generator) readdressed(p placed, from, to string) *handEdit {
	title := fmt.Sprintf("%s becomes %s in %s", from, to, p.home.dir)
	if g.oneIn(4) {
		p.home.records += movedBlock(from, to)
		return &handEdit{title: title + ", with a moved block"}
	}
	return &handEdit{title: title, record: p.move(from, to)}
}

func (g *generator) rename() *handEdit {
	p, ok := g.pickBlock(func(placed) bool { return true })
	if !ok {
		return &handEdit{title: "no block is left to rename"}
	}
	from := p.address()
	p.name = g.name("new")
	return g.readdressed(p, from, p.address())
}

func (g *generator) moveIntoModule() *handEdit {
	p, ok := g.pickBlock(func(p placed) bool {
		return p.standsAlone() && p.callee == nil && p.leader == nil && len(p.references) == 0 && p.dependsOn == nil && p.triggeredBy == nil
	})
	if !ok {
		return nil
	}
	inner := &module{dir: "modules/" + g.name("part"), blocks: []*block{p.block}, takesValue: p.home.takesValue}
	p.wrapper = &block{kind: "module", name: g.name("part"), callee: inner, wraps: p.block, lists: map[*list]*list{}}
	if outer := p.list; outer != nil {
		p.list = &list{name: outer.name, kind: outer.kind, source: "caller", parallel: outer.parallel}
		inner.lists, p.wrapper.lists[p.list] = []*list{p.list}, outer
	}
	p.home.blocks[slices.Index(p.home.blocks, p.block)] = p.wrapper
	return g.readdressed(p, p.address(), p.wrapper.address()+"."+p.address())
}

func (g *generator) moveOutOfModule() *handEdit {
	call, ok := g.pickBlock(func(p placed) bool { return p.wraps != nil })
	if !ok {
		return nil
	}
	b := call.wraps
	b.wrapper, b.list = nil, call.lists[b.list]
	call.home.blocks[slices.Index(call.home.blocks, call.block)] = b
	return g.readdressed(call, call.address()+"."+b.address(), b.address())
}

func (g *generator) changeList() *handEdit {
	var lists []*list
	for _, m := range reachable(g.roots) {
		for _, l := range m.lists {
			// A list of one holds a tag, and a caller's has no elements here.
			if len(l.elements[""])+len(l.elements["prod"]) > 1 {
				lists = append(lists, l)
			}
		}
	}
	if len(lists) == 0 {
		return nil
	}
	l, how := oneOf(g, lists...), oneOf(g, "drop", "drop", "insert", "reorder", "append", "rename", "resize")
	fresh := element{fmt.Sprint(100 + g.next()), g.serial}
	environments, at := slices.Sorted(maps.Keys(l.elements)), g.IntN(2)
	for _, environment := range environments[:1+g.IntN(len(environments))] {
		elements := l.elements[environment]
		switch {
		case how == "drop" && len(elements) > 2: // references need two
			elements = slices.Delete(elements, at, at+1)
		case how == "insert":
			elements = slices.Insert(elements, at, fresh)
		case how == "append":
			elements = append(elements, fresh)
		case how == "rename":
			g.renamed[elements[at].name], elements[at].name = fresh.name, fresh.name
		case how == "resize":
			elements[at].size = fresh.size
		default:
			elements = append(elements[1:], elements[0])
		}
		l.elements[environment] = elements
	}
	return &handEdit{title: how + " in " + l.name, list: l, shifts: how != "rename" && how != "resize"}
}

func (g *generator) changeRepetition() *handEdit {
	p, ok := g.pickBlock(func(p placed) bool {
		return p.standsAlone() && p.repetition != following && p.repetition != keyed && !p.tagInList
	})
	switch {
	case !ok:
		return nil
	case p.repetition == optional:
		p.repetition, p.guarded = single, false
		return &handEdit{title: "remove the count of " + p.String()}
	case p.repetition == counted:
		p.repetition, p.guarded = keyed, false
		return &handEdit{title: "write for_each for the count of " + p.String()}
	case g.oneIn(2):
		p.repetition, p.guarded = optional, g.oneIn(2)
		return &handEdit{title: "add a count to " + p.String()}
	}
	p.list = &list{name: g.name("items"), kind: "strings", source: "local", elements: map[string][]element{"": {{name: p.tag}}}}
	p.repetition, p.tagInList, p.home.lists = counted, true, append(p.home.lists, p.list)
	return &handEdit{title: "add a count over a list to " + p.String(), list: p.list}
}

func (g *generator) changeArgument() *handEdit {
	p, ok := g.pickBlock(func(p placed) bool { return p.wraps == nil })
	if !ok {
		return nil
	}
	p.version++
	return &handEdit{title: "change an argument of " + p.String()}
}

func (g *generator) deleteBlock() *handEdit {
	p, ok := g.pickBlock(func(p placed) bool { return p.standsAlone() && len(p.home.blocks) > 1 })
	if !ok {
		return nil
	}
	p.deleted = true
	p.home.blocks = slices.DeleteFunc(p.home.blocks, func(b *block) bool { return b.deleted })
	if g.oneIn(2) {
		return &handEdit{title: "delete " + p.String()}
	}
	p.home.records += hclBlock("removed", "from = "+p.address(), hclBlock("lifecycle", fmt.Sprint("destroy = ", g.oneIn(3))))
	return &handEdit{title: "write a removed block for " + p.String()}
}

// command returns the product's edit that follows those by hand, and whether it is the record of one of them.
func (g *generator) command(edits []*handEdit) (args []string, isRecord bool) {
	for _, edit := range edits {
		if edit.record != nil && g.oneIn(3) {
			return edit.record, true
		}
	}
	switch oneOf(g, "fix", "fix", "unsafe", "unsafe", "for-each", "for-each", "for-each", "rename", "rename", "local") {
	case "fix":
		return []string{"fix"}, false
	case "for-each":
		p, ok := g.pickBlock(func(p placed) bool {
			return p.repetition == counted && slices.ContainsFunc(edits, func(edit *handEdit) bool { return edit.list == p.list })
		})
		if !ok {
			p, ok = g.pickBlock(func(p placed) bool { return p.repetition == counted })
		}
		if ok {
			return []string{"for-each", "--module", p.home.dir, p.address()}, false
		}
	case "local":
		m := oneOf(g, reachable(g.roots)...)
		if names := m.localNames(); len(names) > 0 {
			return placed{home: m}.move("local."+oneOf(g, names...), "local."+g.name("better")), false
		}
		fallthrough
	case "rename":
		if p, ok := g.pickBlock(func(placed) bool { return true }); ok {
			return p.move(p.address(), p.kind+"."+g.name("better")), false
		}
	}
	return []string{"fix", "--unsafe"}, false
}

func (m *module) localNames() (names []string) {
	for _, local := range m.locals() {
		names = append(names, local[0])
	}
	for _, l := range m.lists {
		if l.source == "local" {
			names = append(names, l.name)
		}
	}
	return names
}
