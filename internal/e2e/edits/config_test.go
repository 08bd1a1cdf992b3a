package edits

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// expr gives the text of an expression as it is now, so references follow a block that an edit renames or repeats.
type expr func() string

func literal(text string) expr { return func() string { return text } }

func format(layout string, parts ...expr) expr {
	return func() string {
		texts := make([]any, len(parts))
		for i, part := range parts {
			texts[i] = part()
		}
		return fmt.Sprintf(layout, texts...)
	}
}

type module struct {
	dir    string
	parent *module
	// calls are all in the parent. References go through the first.
	calls []*block
	// texts are all that is no resource, data source or call. Inputs are those that every call passes.
	texts, inputs []piece
}

// piece is part of a file, or an input. It goes when its owner does.
type piece struct {
	owner *block
	name  string
	text  expr
}

func (m *module) write(owner *block, file string, text expr) {
	m.texts = append(m.texts, piece{owner, file, text})
}

func (m *module) contains(other *module) bool {
	return other != nil && (other == m || m.contains(other.parent))
}

func (m *module) repeated() bool {
	return m.parent != nil && (len(m.calls) > 1 || m.calls[0].repetition != single || m.parent.repeated())
}

// block is a resource, a data source or a module call.
type block struct {
	// id is the same before and after an edit.
	id                    int
	mode, typ, name, file string
	comment               string
	module, callee        *module
	template              *template
	body
	instances
	lifecycle
	// needs holds the blocks that it reads. It is deleted with any of them.
	needs   []*block
	deleted bool
}

type body struct {
	arguments []*argument
	blocks    []*nested
}

// argument is left out while its value is nil or null.
type argument struct {
	name  string
	value expr
}

func (a *argument) isSet() bool { return a.value != nil && a.value() != "null" }

type nested struct {
	header string
	body
	absent bool
	// condition makes it a dynamic block.
	condition expr
}

func (b *block) address() string {
	return map[string]string{"resource": b.typ, "data": "data." + b.typ, "module": "module"}[b.mode] + "." + b.name
}

func (b *block) exists() bool {
	return b == nil || !b.deleted && (b.module.parent == nil || b.module.calls[0].exists()) &&
		!slices.ContainsFunc(b.needs, func(other *block) bool { return !other.exists() })
}

func (b *block) String() string {
	header, inputs := fmt.Sprintf("%s %q %q", b.mode, b.typ, b.name), ""
	if b.callee != nil {
		header = fmt.Sprintf("module %q", b.name)
		for _, input := range b.callee.inputs {
			if input.owner.exists() {
				inputs += input.name + " = " + input.text() + "\n"
			}
		}
	}
	return b.comment + header + " {\n" + b.instances.text() + b.body.text() + inputs + b.lifecycle.text() + "}\n\n"
}

func (b *body) text() (text string) {
	for _, a := range b.arguments {
		if a.isSet() {
			text += a.name + " = " + a.value() + "\n"
		}
	}
	for _, n := range b.blocks {
		if n.condition != nil {
			text += fmt.Sprintf("dynamic %q {\nfor_each = %s ? [1] : []\ncontent {\n%s}\n}\n", n.header, n.condition(), n.text())
		} else if !n.absent {
			text += n.header + " {\n" + n.text() + "}\n"
		}
	}
	return text
}

// files returns the workspace.
func (g *generator) files() map[string]string {
	files := map[string]string{}
	for _, b := range g.blocks {
		if b.exists() {
			files[path.Join(b.module.dir, b.file)] += b.String()
		}
	}
	for _, m := range g.modules {
		for _, p := range m.texts {
			if p.owner.exists() && (m.parent == nil || m.calls[0].exists()) {
				files[path.Join(m.dir, p.name)] += p.text()
			}
		}
	}
	for name, text := range files {
		if strings.Contains(path.Ext(name), ".tf") && path.Ext(name) != ".tftpl" {
			text = strings.ReplaceAll(text, "\n}\nlocals {\n", "\n")
			files[name] = string(hclwrite.Format([]byte(strings.TrimSpace(text) + "\n")))
		}
	}
	return files
}

// addInfluences adds the ids of a block and of all that can bear on its plan.
func (g *generator) addInfluences(ids map[int]bool, b *block, seen map[*block]bool) {
	if seen[b] {
		return
	}
	seen[b], ids[b.id] = true, true
	others := slices.Concat(b.needs, b.dependsOn, b.module.calls)
	for _, trigger := range b.triggers {
		others = append(others, trigger.owner)
	}
	for _, other := range g.blocks {
		if slices.ContainsFunc(b.dependsOn, func(call *block) bool { return call.callee != nil && call.callee.contains(other.module) }) {
			others = append(others, other)
		}
	}
	for _, other := range others {
		g.addInfluences(ids, other, seen)
	}
}
