package foreach

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/positions"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

func anything(address.Address, string) bool { return true }

func (c *conversion) intent() refactor.Intent {
	lists := map[*eval.Scope]*term.Term{}
	return refactor.Intent{
		Rekeys: true, NeverApplied: c.options.NeverApplied, Variants: c.variants,
		Relocate: func(before *eval.Deployment, at address.Address) address.Address {
			return c.relocate(before, at, lists)
		},
	}
}

// relocate gives each step of an address that is an instance of a member the key of its element.
func (c *conversion) relocate(before *eval.Deployment, at address.Address, lists map[*eval.Scope]*term.Term) address.Address {
	scope := before.Scope
	for i, step := range at {
		decl := scope.Module.Decl(step)
		if decl == nil {
			break
		}
		instance := scope.Group(decl).Instance(step.Key)
		if scope.Module.Dir == c.module.Dir && c.member(step) != nil && step.Key.Kind == address.IntKey && instance != nil {
			if lists[scope] == nil {
				lists[scope] = c.lead.Elements(scope)
			}
			if key, known := c.keyOf(lists[scope].Index(term.Int(step.Key.Index)).Assume(instance.Guard)); known {
				at = slices.Clone(at)
				at[i].Key = address.Named(key)
			}
		}
		if scope = instance.Child(); scope == nil {
			break
		}
	}
	return at
}

// variants proves with the guards as they are, on and off, and with samples for each list that is not known.
func (c *conversion) variants(d *project.Deployment) []refactor.Variant {
	replay := !c.isLibrary(d) || len(c.variables) == 0
	settings := []refactor.Variant{{Replay: replay}, {Label: "with its guards on", Options: eval.Options{Decide: c.switchedOn(d)}, Replay: replay}}
	for _, member := range c.members {
		for _, guard := range member.Guards {
			off := switches{}
			off.add(c.module, []positions.Guard{guard}, false)
			label := fmt.Sprintf("while %s is %t", guard.Name(), !guard.On)
			if !slices.ContainsFunc(settings, func(v refactor.Variant) bool { return v.Label == label }) {
				settings = append(settings, refactor.Variant{Label: label, Options: eval.Options{Decide: off.decide}})
			}
		}
	}
	var variants []refactor.Variant
	for _, setting := range settings {
		unknown := c.unknownLists(d.Fresh(setting.Options))
		if len(unknown) == 0 {
			variants = append(variants, setting)
			continue
		}
		sampled := func(label string, replay bool, keys func(list *term.Term) []string) {
			variant := refactor.Variant{Label: setting.Label + label, Options: setting.Options, Replay: replay && setting.Replay}
			variant.Options.Substitute = map[uint64]*term.Term{}
			for _, list := range unknown {
				c.substitute(variant.Options.Substitute, list, keys(list))
			}
			variants = append(variants, variant)
		}
		sampled("", true, func(list *term.Term) []string { return c.sampleKeys(d, list) })
		if !slices.ContainsFunc(unknown, (*term.Term).IsSequence) {
			sampled(" for an empty list", false, func(*term.Term) []string { return nil })
		}
	}
	return variants
}

func (c *conversion) unknownLists(d *eval.Deployment) []*term.Term {
	var unknown []*term.Term
	for _, scope := range d.ScopesOf(c.module.Dir) {
		for _, list := range branches(c.lead.Elements(scope)) {
			if _, known := c.keysOf(list); !known {
				unknown = append(unknown, list)
			}
		}
	}
	return unknown
}

// sampleKeys returns what the state holds for an unknown list, else keys that are out of order both as text and as numbers.
func (c *conversion) sampleKeys(d *project.Deployment, list *term.Term) []string {
	if keys := c.moves.stored[storedList{d.Label(), list.Hash()}]; len(keys) > 0 {
		return keys
	}
	length := 3
	if list.IsSequence() {
		length = len(list.Args)
	}
	keys := make([]string, length)
	for i := range keys {
		keys[i] = strconv.Itoa(9 + (i+1)%length)
	}
	return keys
}

// substitute adds what turns an unknown list into one with these keys.
func (c *conversion) substitute(into map[uint64]*term.Term, list *term.Term, keys []string) {
	elements, entries := make([]*term.Term, len(keys)), map[string]*term.Term{}
	for i, key := range keys {
		rest := term.Labelled(fmt.Sprintf("%s[%d]", list, i), list, term.String(key))
		if list.IsSequence() && i < len(list.Args) {
			rest = list.Part(i)
		}
		elements[i], entries[key] = term.String(key), rest
		if number, err := cty.ParseNumberVal(key); err == nil && c.declaredElement() == cty.Number {
			elements[i] = term.FromValue(number)
		}
		if c.keying.field != "" {
			elements[i] = term.NewRef(rest.String(), term.NewTuple(rest, elements[i]), sampleObject{c.keying.field, elements[i], rest})
		}
	}
	into[list.Hash()] = term.NewList(elements...)
	// The count may measure what the list is made from.
	switch {
	case list.IsCall("keys"):
		delete(into, list.Hash())
		into[list.Args[0].Hash()] = term.NewObject(entries)
	case list.IsCall("tolist") || list.IsCall("sort") || list.IsCall("reverse"):
		delete(into, list.Hash())
		into[list.Args[0].Hash()] = term.NewList(elements...)
	}
}

// sampleObject is an element of which only the key is known.
type sampleObject struct {
	field     string
	key, rest *term.Term
}

func (o sampleObject) Attr(name string) *term.Term {
	if name == o.field {
		return o.key
	}
	return o.rest.Attr(name)
}
