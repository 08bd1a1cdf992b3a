package identity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/catalog"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/term"
)

// spell returns the one spelling of a key part that compares.
func (c *Claim) spell(spec catalog.Part, value *term.Term) *term.Term {
	switch {
	case spec.DNS:
		value = c.absoluteName(value)
	case isUnset(value) && len(spec.Default) > 1 && spec.Default[0] == '@':
		value = Setting(c.Instance, c.Type, spec.Default[1:])
	case isUnset(value) && spec.HasDefault:
		value = term.String(spec.Default)
	case c.Type.Provider == "local":
		value = c.Instance.Scope.Deployment.NormalPath(value)
	case spec.NameOrARN:
		value = nameInARN(value)
	}
	return Spell(spec, value)
}

// Spell returns a key part in the spelling that compares, as far as that needs no configuration.
func Spell(spec catalog.Part, value *term.Term) *term.Term {
	switch {
	case isUnset(value) || (value.IsSequence() && len(value.Args) == 0):
		return term.Null
	case value.IsSequence() && spec.Unordered:
		elements := value.Parts()
		slices.SortFunc(elements, func(a, b *term.Term) int { return cmp.Compare(a.Hash(), b.Hash()) })
		return term.NewTuple(slices.CompactFunc(elements, (*term.Term).Equal)...)
	case value.IsSequence() || value.IsMapping() || value.Kind == term.Ref:
		return value
	case spec.IgnoreCase || spec.DNS:
		return eval.FoldCase("lower", value)
	}
	// The provider converts 80 and "80" to one type.
	return term.Concat(value)
}

// absoluteName returns a DNS record's name with its zone, where that is known, and no final dot.
func (c *Claim) absoluteName(name *term.Term) *term.Term {
	zone := c.zoneName()
	if zone != nil && isUnset(name) {
		return zone
	}
	if name.IsNull() {
		return name
	}
	name = eval.FoldCase("lower", trimDot(name))
	if zone == nil || endsWith(name, zone) {
		return name
	}
	// Whether the name ends in the zone is undecided unless both ends are known.
	if name.Suffix() != "" && (zone.Known() || !strings.Contains(name.Suffix(), ".")) {
		return term.Concat(name, term.String("."), zone)
	}
	return name
}

// zoneName returns the name of the zone whose ID the record holds, or nil.
func (c *Claim) zoneName() *term.Term {
	zone := c.Instance.Arg("zone_id").Assume(c.Guard).Owner()
	if zone == nil {
		return nil
	}
	name := zone.Attr("name")
	if name.Kind == term.Error {
		return nil
	}
	return eval.FoldCase("lower", trimDot(name))
}

func trimDot(name *term.Term) *term.Term {
	pieces := name.Pieces()
	if suffix, dotted := strings.CutSuffix(name.Suffix(), "."); dotted {
		pieces[len(pieces)-1] = term.String(suffix).From(name.Origin())
	}
	return term.Concat(pieces...)
}

func endsWith(name, zone *term.Term) bool {
	names, zones := name.Pieces(), zone.Pieces()
	if len(zones) > len(names) {
		return false
	}
	names = names[len(names)-len(zones):]
	if !slices.EqualFunc(names[1:], zones[1:], (*term.Term).Equal) {
		return false
	}
	return names[0].Equal(zones[0]) || (zones[0].Known() && strings.HasSuffix(names[0].Suffix(), "."+zones[0].Suffix()))
}

// nameInARN returns the name of the object that an ARN stands for, if it is a resource of this configuration.
// A literal ARN may be in another account or region, so it stays as it is.
func nameInARN(value *term.Term) *term.Term {
	if owner, ok := value.Owner().(*eval.Instance); ok && strings.HasSuffix(value.Name, ".arn") {
		facts := owner.Scope.Deployment.Catalog.Lookup(owner.Decl.Step.Type)
		if facts != nil && len(facts.Key) == 1 {
			return owner.Attr(facts.Key[0].Path)
		}
	}
	return value
}

// applyFullName reads a Google path such as projects/p/locations/l/keyRings/r into the parts that it fixes.
func (c *Claim) applyFullName() {
	for i, spec := range c.Type.Key {
		path, known := c.Parts[i].Value.AsString()
		if !spec.FullName || !known || !strings.Contains(path, "/") {
			continue
		}
		origin, segments := c.Parts[i].Value.Origin(), strings.Split(path, "/")
		start := slices.Index(segments, "projects")
		if start < 0 || start > len(segments)-2 {
			if len(segments) == 2 && segments[0] == "b" {
				c.Parts[i].Value = term.String(segments[1]).From(origin)
			}
			continue
		}
		// Only a path that the key's own parts account for can be shortened without merging different objects.
		fixed, complete := c.partsIn(segments[start : len(segments)-2])
		if complete {
			for at, value := range fixed {
				c.Parts[at].Value = term.String(value).From(origin)
			}
			c.Parts[i].Value = term.String(segments[len(segments)-1]).From(origin)
		}
	}
}

// partsIn maps pairs such as projects/p to the key parts that they fix.
func (c *Claim) partsIn(segments []string) (fixed map[int]string, complete bool) {
	names := map[string][]string{"projects": {"project"}, "locations": {"location", "region"}, "regions": {"region"}, "zones": {"zone"}}
	fixed = map[int]string{}
	for ; len(segments) >= 2; segments = segments[2:] {
		at := slices.IndexFunc(c.Parts, func(p Part) bool { return slices.Contains(names[segments[0]], p.Name) })
		if at < 0 {
			return nil, false
		}
		fixed[at] = segments[1]
	}
	return fixed, len(fixed) > 0 && (len(segments) == 0 || segments[0] == "global")
}
