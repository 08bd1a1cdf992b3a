package positions

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// Applied is the objects of a baseline, filed under the counted blocks that its moves bring them to.
type Applied struct {
	// groups maps the address of a block in one module instance to its objects, by index.
	groups map[string]map[int][]placed
	lists  map[*eval.Group]*term.Term
}

// placed is an object with the address that the moves give it.
type placed struct {
	plan.Object
	at address.Address
}

// NewApplied replays a deployment's moves on a baseline.
func NewApplied(d *project.Deployment, b *plan.Prior, options eval.Options) *Applied {
	a := &Applied{groups: map[string]map[int][]placed{}, lists: map[*eval.Group]*term.Term{}}
	options.Rename = d.Moves().Follow
	objects := b.Objects(options)
	for i, outcome := range d.Moves().Replay(plan.Addresses(objects)) {
		for depth, step := range outcome.Address {
			if step.Key.Kind != address.IntKey {
				continue
			}
			block := outcome.Address[:depth+1].WithKey(address.Key{}).String()
			if a.groups[block] == nil {
				a.groups[block] = map[int][]placed{}
			}
			a.groups[block][step.Key.Index] = append(a.groups[block][step.Key.Index], placed{objects[i], outcome.Address})
		}
	}
	return a
}

// Held is what a baseline has at one index of a block.
type Held struct {
	Index int
	// Element is the list element that the object was made from. It is nil if that cannot be told.
	// From a state, an element that is an object may have only the field that was asked for.
	Element *term.Term
	// Gone is set if Element is nil, and the object provably belongs to no element of today's list.
	Gone bool
}

// Held returns what the baseline has at each index of a block in one module instance, in order.
// Field is the attribute that tells elements apart if they are objects, and "" otherwise.
func (a *Applied) Held(c *Count, scope *eval.Scope, field string) []Held {
	block := scope.Address().Join(c.Decl.Step)
	byIndex := a.groups[block.String()]
	if len(byIndex) == 0 {
		return nil
	}
	now := c.Elements(scope)
	var held []Held
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		h, objects := Held{Index: index}, byIndex[index]
		if old := objects[0].Instance; old != nil {
			h.Element = a.elementOf(old, len(objects[0].at)-len(block))
		}
		if h.Element == nil && c.ignoresElement() {
			held = append(held, h)
			continue
		}
		if h.Element == nil && now.IsSequence() {
			h.Element, h.Gone = byIdentity(objects, scope.Group(c.Decl), now, index)
		}
		if h.Element == nil && len(objects[0].at) == len(block) {
			h.Element = stored(c, objects[0].Object, field, now)
		}
		held = append(held, h)
	}
	return held
}

// ignoresElement reports whether ignore_changes lets an object keep the values of an element that it no longer stands for.
func (c *Count) ignoresElement() bool {
	ignored := c.Decl.Block.Block("lifecycle").Attr("ignore_changes")
	if ignored == nil {
		return false
	}
	words := strings.FieldsFunc(ignored.Range.Text(), func(r rune) bool { return r != '_' && r != '*' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.Contains(words, "all") || slices.Contains(words, "*") || slices.ContainsFunc(c.Uses, func(use Use) bool {
		return slices.Contains(words, use.Site.Attr.Name) || (len(use.Site.Blocks) > 1 && slices.Contains(words, use.Site.Blocks[1].Generates()))
	})
}

// elementOf evaluates the old list of the block that is some levels of module above an old instance.
func (a *Applied) elementOf(old *eval.Instance, levels int) *term.Term {
	for ; levels > 0 && old != nil; levels-- {
		old = old.Scope.Call
	}
	if old == nil || old.Key.Kind != address.IntKey {
		return nil
	}
	list, known := a.lists[old.Group]
	if !known {
		if c := Of(old.Scope.Module, old.Decl); c.List.Node != nil && c.Form != Derived {
			list = c.Elements(old.Scope)
		}
		a.lists[old.Group] = list
	}
	if list == nil {
		return nil
	}
	if list = list.Assume(old.Guard); list.IsSequence() && old.Key.Index < len(list.Args) {
		return list.Part(old.Key.Index)
	}
	return nil
}

// maxCompared bounds the instances that each object is compared with.
const maxCompared = 500

// byIdentity finds the one instance of today that claims what the baseline has at an index.
func byIdentity(objects []placed, group *eval.Group, now *term.Term, index int) (element *term.Term, gone bool) {
	depth := len(group.Scope.Address()) + 1
	for _, object := range objects {
		var same []int
		different := 0
		for _, instance := range group.Instances {
			if instance.Key.Kind != address.IntKey || instance.Key.Index >= len(now.Args) || (len(group.Instances) > maxCompared && instance.Key.Index != index) {
				continue
			}
			var claim *identity.Claim
			if inner := group.Scope.Deployment.Instance(instance.Address().Join(object.at[depth:]...)); inner != nil && !object.at.IsModule() {
				claim, _ = identity.Of(inner)
			}
			switch object.Compare(claim) {
			case plan.Same:
				same = append(same, instance.Key.Index)
			case plan.Different:
				different++
			default:
			}
		}
		if len(same) == 1 {
			return now.Part(same[0]), false
		}
		gone = gone || (different > 0 && different == len(group.Instances))
	}
	return nil, gone
}

// stored reads an element from the attribute of a state object whose argument is exactly that element.
func stored(c *Count, object plan.Object, field string, now *term.Term) *term.Term {
	for _, use := range c.Uses {
		name, whole := use.Field()
		if object.Stored == nil || !use.Exact || !whole || name != field || c.Takes(use.Collection) != Element || len(use.Site.Blocks) != 1 {
			continue
		}
		value, ok := object.Stored.Attr(use.Site.Attr.Name)
		text, isText := "", false
		if ok {
			text, isText = term.FromValue(value).AsString()
		}
		if !isText || now.Has(term.Sensitive) && field == "" {
			continue
		}
		if element := spelledAs(now, field, text); element != nil {
			return element
		}
		if field != "" {
			return term.NewObject(map[string]*term.Term{field: term.FromValue(value)})
		}
		return term.FromValue(value)
	}
	return nil
}

// spelledAs finds the element that a provider stored as text. Providers fold case and trim dots.
func spelledAs(list *term.Term, field, text string) *term.Term {
	var loose *term.Term
	for i := 0; list.IsSequence() && i < len(list.Args); i++ {
		switch key, _ := KeyOf(list.Part(i), field).AsString(); {
		case key == text:
			return list.Part(i)
		case strings.EqualFold(strings.TrimSuffix(key, "."), strings.TrimSuffix(text, ".")):
			loose = list.Part(i)
		}
	}
	return loose
}

// KeyOf returns what identifies an element: a field of it, or with no field the element itself.
func KeyOf(element *term.Term, field string) *term.Term {
	if field == "" {
		return element
	}
	return element.Attr(field)
}

// Fields returns the attributes that a block reads from its elements. Those that feed its identity come first,
// and preferred says how many these are.
func (c *Count) Fields(scope *eval.Scope) (fields []string, preferred int) {
	var identifying []*config.Attr
	if facts := identity.CatalogOf(scope.Deployment.Config).Lookup(c.Decl.Step.Type); facts != nil {
		for _, part := range slices.Backward(facts.Key) {
			identifying = append(identifying, scope.Body(c.Decl.Block).Source(part.Path))
		}
	}
	for _, feeds := range []bool{true, false} {
		for _, use := range c.Uses {
			name, _ := use.Field()
			if name != "" && c.Takes(use.Collection) == Element && slices.Contains(identifying, use.Site.Attr) == feeds && !slices.Contains(fields, name) {
				fields = append(fields, name)
			}
		}
		if feeds {
			preferred = len(fields)
		}
	}
	return fields, preferred
}
