package catalog

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// The letters of the effects and of the frequencies, in the order of their constants.
const (
	effectLetters    = "?NUMR"
	frequencyLetters = "NSA"
)

var (
	nestings   = map[string]Nesting{"{list}": BlockList, "{set}": BlockSet}
	primitives = map[string]cty.Type{"string": cty.String, "number": cty.Number, "bool": cty.Bool, "any": cty.DynamicPseudoType}
	containers = map[string]func(cty.Type) cty.Type{"list": cty.List, "set": cty.Set, "map": cty.Map}
)

// parseSchema reads the paragraph of one type: its name, and then a row for each attribute, indented by its depth.
func parseSchema(paragraph string) (*Schema, error) {
	lines := strings.Split(strings.TrimRight(paragraph, "\n"), "\n")
	name, kind, _ := strings.Cut(lines[0], "\t")
	schema := &Schema{Type: name, Legacy: kind == "legacy", Attributes: make(map[string]*Attribute, len(lines))}
	prefixes := []string{""}
	for _, line := range lines[1:] {
		row := strings.TrimLeft(line, " ")
		depth := len(line) - len(row)
		fields := strings.Split(row, "\t")
		if len(fields) < 4 || depth < 1 || depth > len(prefixes) {
			return nil, fmt.Errorf("%s: %q is no row of an attribute", name, line)
		}
		path := prefixes[depth-1] + fields[0]
		attribute, err := parseAttribute(fields[1:])
		if err != nil {
			return nil, fmt.Errorf("%s.%s: %w", name, path, err)
		}
		schema.Attributes[path] = attribute
		if attribute.Nesting != NotBlock {
			prefixes = append(prefixes[:depth], path+".")
		}
	}
	return schema, nil
}

// parseAttribute reads a type, flags, letters and perhaps a default.
func parseAttribute(fields []string) (a *Attribute, err error) {
	has := func(flag string) bool { return strings.Contains(fields[1], flag) }
	a = &Attribute{Nesting: nestings[fields[0]], Required: has("r"), Optional: has("o"), Computed: has("c"), Normalised: has("n") || has("i")}
	if has("i") {
		a.Spelling = CaseAndSpaces
	}
	if a.Nesting == NotBlock {
		if a.Type, err = parseType(fields[0]); err != nil {
			return nil, err
		}
	}
	effects, unknown, _ := strings.Cut(fields[2], "/")
	if effects != "" {
		err = a.setEffects(effects)
	}
	if unknown != "" && err == nil {
		err = a.setUnknown(unknown)
	}
	if len(fields) > 3 && err == nil {
		a.Default, err = ctyjson.Unmarshal([]byte(fields[3]), a.Type)
	}
	return a, err
}

func parseType(text string) (cty.Type, error) {
	if primitive, ok := primitives[text]; ok {
		return primitive, nil
	}
	kind, element, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	if containers[kind] == nil {
		return cty.NilType, fmt.Errorf("%q is no type", text)
	}
	elementType, err := parseType(element)
	if err != nil {
		return cty.NilType, err
	}
	return containers[kind](elementType), nil
}

func (a *Attribute) setEffects(letters string) error {
	return readLetters(letters, effectLetters, &a.Edit, &a.Set, &a.Unset)
}

func (a *Attribute) setUnknown(letters string) error {
	return readLetters(letters, frequencyLetters, &a.UnknownOnCreate, &a.UnknownOnUpdate)
}

// readLetters sets each field to the place of its letter in the alphabet. A dash leaves a field as it is.
func readLetters[T ~uint8](letters, alphabet string, fields ...*T) error {
	if len(letters) != len(fields) || strings.Trim(letters, alphabet+"-") != "" {
		return fmt.Errorf("%q is not %d letters out of %s", letters, len(fields), alphabet)
	}
	for i, field := range fields {
		if letters[i] != '-' {
			*field = T(strings.IndexByte(alphabet, letters[i]))
		}
	}
	return nil
}

// Row returns the fields that follow an attribute's name in a provider's table.
func (a *Attribute) Row() (string, error) {
	var row strings.Builder
	row.WriteString(a.typeField() + "\t")
	for i, set := range []bool{a.Required, a.Optional, a.Computed, a.Normalised && a.Spelling == AnySpelling, a.Normalised && a.Spelling == CaseAndSpaces} {
		if set {
			row.WriteByte("rocni"[i])
		}
	}
	row.WriteByte('\t')
	if a.Required || a.Optional {
		row.Write([]byte{effectLetters[a.Edit], effectLetters[a.Set], effectLetters[a.Unset]})
	}
	if a.Computed {
		row.Write([]byte{'/', frequencyLetters[a.UnknownOnCreate], frequencyLetters[a.UnknownOnUpdate]})
	}
	if a.Default == cty.NilVal {
		return row.String(), nil
	}
	value, err := ctyjson.Marshal(a.Default, a.Type)
	return row.String() + "\t" + string(value), err
}

func (a *Attribute) typeField() string {
	for name, nesting := range nestings {
		if nesting == a.Nesting {
			return name
		}
	}
	return typeName(a.Type)
}

// typeName writes objects and tuples as any.
func typeName(t cty.Type) string {
	switch {
	case t.IsPrimitiveType():
		return t.FriendlyName()
	case t.IsListType():
		return "list(" + typeName(t.ElementType()) + ")"
	case t.IsSetType():
		return "set(" + typeName(t.ElementType()) + ")"
	case t.IsMapType():
		return "map(" + typeName(t.ElementType()) + ")"
	}
	return "any"
}
