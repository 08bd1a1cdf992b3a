package edits

import (
	"fmt"
	"slices"
)

func (m *module) recordMove(owner *block, from, to string) {
	m.write(owner, "moved.tf", literal(fmt.Sprintf("moved {\nfrom = %s\nto = %s\n}\n", from, to)))
}

func (m *module) recordRemoval(address string, destroy bool) {
	m.write(nil, "removed.tf", literal(fmt.Sprintf("removed {\nfrom = %s\nlifecycle {\ndestroy = %t\n}\n}\n", address, destroy)))
}

// offerRefactorings offers the changes to a block as a whole.
func (g *generator) offerRefactorings(b *block) {
	g.offer("comment", b, func() { b.comment += "# Ask the platform team first.\n" })
	g.offer("comment", b, func() { b.file = "other.tf" })
	g.offer("comment", b, func() { slices.Reverse(b.arguments) })
	g.offer("delete", b, func() { b.deleted = true })
	g.offer("rename", b, func() {
		from := b.address()
		if b.name = "new_" + b.name; b.mode != "data" && !g.oneIn(3) {
			b.module.recordMove(b, from, b.address())
		}
	})
	if b.mode == "data" {
		return
	}
	g.offer("removed", b, func() {
		b.deleted = true
		b.module.recordRemoval(b.address(), g.oneIn(3))
	})
	if b.mode != "resource" {
		return
	}
	g.offerIf("into module", b, func() bool {
		return b.module.parent == nil && b.repetition == single && len(b.blocks) == 0 && b.triggers == nil && !g.isRead(b)
	}, func() { g.moveIntoModule(b) })
	if at := slices.IndexFunc(b.arguments, func(a *argument) bool { return a.name == b.template.importedBy }); at >= 0 {
		id := b.arguments[at]
		g.offerIf("import", b, func() bool { return b.module.parent == nil && b.repetition == single && id.isSet() }, func() {
			b.module.recordRemoval(b.address(), false)
			b.name = "adopted_" + b.name
			b.module.write(b, "imports.tf", format("import {\nto = %s\nid = %s\n}\n", b.address, id.value))
		})
	}
}

func (g *generator) isRead(b *block) bool {
	return slices.ContainsFunc(g.blocks, func(other *block) bool {
		return slices.Contains(other.needs, b) || slices.Contains(other.dependsOn, b) ||
			slices.ContainsFunc(other.triggers, func(trigger piece) bool { return trigger.owner == b })
	})
}

// moveIntoModule puts a resource of the root into a new module, whose call takes its arguments.
func (g *generator) moveIntoModule(b *block) {
	root := b.module
	call := g.insert(root, "module", "", b)
	call.callee = &module{dir: "modules/" + g.name("m"), parent: root, calls: []*block{call}}
	call.arguments = []*argument{{"source", literal(`"./` + call.callee.dir + `"`)}}
	call.dependsOn, b.dependsOn = b.dependsOn, nil
	g.modules, b.module = append(g.modules, call.callee), call.callee
	for _, a := range b.arguments {
		if a.isSet() {
			a.value = g.input(b, b.module, a.value)
		}
	}
	if !g.oneIn(4) {
		root.recordMove(b, b.address(), call.address()+"."+b.address())
	}
	// The other offers of the block write expressions for the module that it has left.
	for kind, offers := range g.offers {
		for i := range offers {
			if offers[i].owner == b && kind != "value" {
				offers[i].make = func() bool { return false }
			}
		}
	}
}

// importNew adds a resource with an import block. Its arguments may differ from the object's.
func (g *generator) importNew(root *module) {
	example := oneOf(g,
		[3]string{"random_integer", "15,1,50", "min = 1\nmax = 50"},
		[3]string{"random_integer", "15,1,50", "min = 1\nmax = 99"},
		[3]string{"random_uuid", "aabbccdd-eeff-0011-2233-445566778899", ""},
		[3]string{"random_id", "p-9hUg", "byte_length = 4"},
		[3]string{"terraform_data", "abc", ""},
	)
	root.write(nil, "imports.tf", literal(fmt.Sprintf("import {\nto = %[1]s.%[2]s\nid = %[3]q\n}\nresource %[1]q %[2]q {\n%[4]s\n}\n",
		example[0], g.name("found"), example[1], example[2])))
}
