package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// realChange is what a real plan does at one address.
type realChange struct {
	// from is the address in the state, and empty for a create.
	from, to string
	// action is keep, create, update, replace, destroy or forget.
	action string
	// label is the object's own, and newLabel the one that the configuration has at that address.
	label, newLabel string
}

// realPlan is a plan of a generated workspace. The zero value changes nothing.
type realPlan struct {
	changes []realChange
	// outputs holds the names of those that change.
	outputs []string
}

func readPlan(plan *tfjson.Plan) *realPlan {
	var p realPlan
	for _, resource := range plan.ResourceChanges {
		label := func(values any) string {
			attributes, _ := values.(map[string]any)
			text, _ := attributes[labelArgument(resource.Type)].(string)
			return text
		}
		c := realChange{
			from: cmp.Or(resource.PreviousAddress, resource.Address), to: resource.Address, action: string(resource.Change.Actions[0]),
			label: label(resource.Change.Before), newLabel: label(resource.Change.After),
		}
		switch actions := resource.Change.Actions; {
		case actions.Replace():
			c.action = "replace"
		case actions.Delete():
			c.action = "destroy"
		case actions.NoOp():
			c.action = "keep"
		case actions.Create():
			c.from = ""
		}
		p.changes = append(p.changes, c)
	}
	for _, name := range slices.Sorted(maps.Keys(plan.OutputChanges)) {
		if !plan.OutputChanges[name].Actions.NoOp() {
			p.outputs = append(p.outputs, name)
		}
	}
	return &p
}

// of returns what happens to the object at an address of the state.
func (p *realPlan) of(from string) realChange {
	if i := slices.IndexFunc(p.changes, func(c realChange) bool { return c.from == from }); i >= 0 {
		return p.changes[i]
	}
	return realChange{from: from, to: from, action: "keep"}
}

// wantedAt returns the one address at which the configuration has the label of exactly one object, or "".
func (p *realPlan) wantedAt(label string) string {
	var holders, addresses []string
	for _, c := range p.changes {
		if c.label == label {
			holders = append(holders, c.from)
		}
		if c.newLabel == label {
			addresses = append(addresses, c.to)
		}
	}
	if len(holders) != 1 || len(addresses) != 1 {
		return ""
	}
	return addresses[0]
}

// labels returns those of all instances that the configuration has.
func (p *realPlan) labels() (labels []string) {
	for _, c := range p.changes {
		if c.newLabel != "" {
			labels = append(labels, c.newLabel)
		}
	}
	slices.Sort(labels)
	return labels
}

func (c realChange) destroys() bool { return c.action == "destroy" || c.action == "replace" }

// loses reports whether the object is destroyed for good, or made into another.
func (c realChange) loses() bool { return c.action != "forget" && c.newLabel != c.label }

func (c realChange) String() string {
	return fmt.Sprintf("%s %s (%q) at %s (%q)", c.action, c.from, c.label, c.to, c.newLabel)
}

// expectation is what the generator knows about a history that the plans do not show.
type expectation struct {
	// edited says that there is an edit by hand since the apply.
	edited bool
	// renamed maps each element that was edited in place to its new name.
	renamed map[string]string
	// renames says that the command only gives a new name, and restores that it records the only edit by hand.
	renames, restores bool
	// onlyShifts says that nothing but the position of its element has changed for any object.
	onlyShifts bool
	// readers and outputs are those that the edit announced as changing, since they read a shifted instance by its position.
	readers, outputs []string
}

// faults returns what is wrong with the product's edit, given the real plans around it. One that failed is nil.
func (e expectation) faults(before, after *realPlan) (faults []string) {
	for _, now := range after.changes {
		if fault := e.fault(before, after, now); fault != "" {
			faults = append(faults, fault+": "+now.String())
		}
	}
	if before == nil {
		return faults
	}
	if e.edited && !slices.Equal(before.labels(), after.labels()) {
		faults = append(faults, fmt.Sprintf("the instances were %q, and are %q", before.labels(), after.labels()))
	}
	for _, name := range after.outputs {
		if !slices.Contains(before.outputs, name) && !slices.Contains(e.outputs, name) {
			faults = append(faults, "an output that stayed now changes: "+name)
		}
	}
	return faults
}

var tagPattern = regexp.MustCompile(`#\w+`)

func (e expectation) fault(before, after *realPlan, now realChange) string {
	if now.from == "" {
		if !e.edited {
			return "the plan was empty"
		}
		return ""
	}
	wantedAt := after.wantedAt(now.label)
	if e.restores && wantedAt != "" && now.loses() {
		return "the recorded move misses a wanted object"
	}
	was := realChange{to: now.from}
	if before != nil {
		was = before.of(now.from)
	}
	if !e.renames && now.to != was.to && now.newLabel != "" && now.newLabel != was.newLabel &&
		!slices.Equal(tagPattern.FindAllString(now.label, -1), tagPattern.FindAllString(now.newLabel, -1)) {
		return "an object is moved to another block"
	}
	switch {
	case before == nil:
	case now.action != "destroy" && !now.loses() && slices.Contains(e.readers, staticAddress(now.to)):
	case was.action == "keep" && now.action != "keep":
		return "an object that was untouched is not"
	case was.action == "forget" && now.destroys():
		return "an object that was forgotten is destroyed"
	case was.action == "update" && now.destroys() && e.editedInPlace(was):
		return "an element that was edited in place is destroyed"
	case wantedAt == "":
	case now.loses() && !was.loses(), now.destroys() && !was.destroys():
		return "a wanted object fares worse than before"
	case converted(was.to, before.wantedAt(now.label), wantedAt) && (now.loses() || e.onlyShifts && now.action != "keep"):
		return "the conversion does not keep a wanted object"
	}
	return ""
}

func (e expectation) editedInPlace(c realChange) bool {
	for old, name := range e.renamed {
		if c.label != c.newLabel && strings.ReplaceAll(c.label, "<"+old+">", "<"+name+">") == c.newLabel {
			return true
		}
	}
	return false
}

// converted reports whether an edit gave new keys to an instance, and only the old keys kept its object away from it.
// The addresses are that of the object, and those of the instance before and after the edit.
func converted(object, before, after string) bool {
	at, _ := address.Parse(object)
	was, _ := address.Parse(before)
	now, _ := address.Parse(after)
	if len(at) != len(was) || len(was) != len(now) {
		return false
	}
	rekeyed := false
	for i := range at {
		if was[i].Key.Kind != now[i].Key.Kind {
			rekeyed, at[i].Key = true, was[i].Key
		}
	}
	return rekeyed && at.Equal(was)
}

var readersNote = regexp.MustCompile(`The next plan may change (?:or replace )?(.*): elements have shifted`)

// hear takes in what the notes of a command announce. A fix that needs no --unsafe may announce outputs alone.
func (e *expectation) hear(command []string, notes string) {
	for _, match := range readersNote.FindAllStringSubmatch(notes, -1) {
		for name := range strings.SplitSeq(match[1], ", ") {
			if output, isOutput := strings.CutPrefix(name, "output."); isOutput {
				e.outputs = append(e.outputs, output)
			} else if command[0] != "fix" || slices.Contains(command, "--unsafe") {
				e.readers = append(e.readers, name[:strings.LastIndexByte(name, '.')])
			}
		}
	}
}

func staticAddress(text string) string {
	at, _ := address.Parse(text)
	return at.Static().String()
}
