package term

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// FromValue returns the term of a cty value.
func FromValue(value cty.Value) *Term {
	ty := value.Type()
	switch {
	case !value.IsKnown():
		return NewError("the value is not known")
	case value.IsNull():
		typed := *Null
		typed.value = value
		return &typed
	case ty == cty.String:
		return stringOf(value)
	case ty == cty.Number:
		return numberOf(value)
	case ty == cty.Bool:
		return Bool(value.True())
	}
	named := ty.IsObjectType() || ty.IsMapType()
	var keys []string
	args := make([]*Term, 0, value.LengthInt())
	for key, element := range value.Elements() {
		if named {
			keys = append(keys, key.AsString())
		}
		args = append(args, FromValue(element))
	}
	t := collection(kindOfType(ty), keys, args)
	if t.known {
		t.value = value
	}
	return t
}

func kindOfType(ty cty.Type) Kind {
	switch {
	case ty.IsListType():
		return List
	case ty.IsSetType():
		return Set
	case ty.IsMapType():
		return Map
	case ty.IsObjectType():
		return Object
	}
	return Tuple
}

// Value returns the cty value of a Known term.
func (t *Term) Value() cty.Value {
	if t.value != cty.NilVal {
		return t.value
	}
	values := make([]cty.Value, len(t.Args))
	for i, arg := range t.Args {
		values[i] = arg.Value()
	}
	if t.IsSequence() {
		if t.Kind == List && len(values) > 0 && cty.CanListVal(values) {
			return cty.ListVal(values)
		}
		return cty.TupleVal(values)
	}
	named := make(map[string]cty.Value, len(values))
	for i, key := range t.Keys {
		named[key] = values[i]
	}
	if t.Kind == Map && len(values) > 0 && cty.CanMapVal(named) {
		return cty.MapVal(named)
	}
	return cty.ObjectVal(named)
}

// These conversions are on every hot path, and cty's go through big decimals and error values.

// AsString returns a known string, or a number or bool as Terraform converts it. The term may be nil.
func (t *Term) AsString() (string, bool) {
	switch {
	case t == nil || t.Kind != Scalar || t.value.IsNull():
		return "", false
	case t.value.Type() == cty.String:
		return t.value.AsString(), true
	case t.value.Type() == cty.Bool:
		return strconv.FormatBool(t.value.True()), true
	case t.whole:
		return strconv.Itoa(t.number), true
	}
	return t.value.AsBigFloat().Text('f', -1), true
}

// AsInt returns a known whole number, or a string that holds one. The term may be nil.
func (t *Term) AsInt() (int, bool) {
	if t == nil || !t.IsString() {
		return t.WholeNumber()
	}
	number, err := convert.Convert(t.value, cty.Number)
	if err != nil {
		return 0, false
	}
	return numberOf(number).WholeNumber()
}

// WholeNumber returns a known number that is whole. Unlike AsInt, it converts no string.
func (t *Term) WholeNumber() (int, bool) {
	if t == nil {
		return 0, false
	}
	return t.number, t.whole
}

// AsBool returns a known bool, or a string that holds one. The term may be nil.
func (t *Term) AsBool() (value, ok bool) {
	if t == nil || t.Kind != Scalar || t.whole {
		return false, false
	}
	if t.Equal(True) || t.Equal(False) {
		return t.Equal(True), true
	}
	switch text, _ := t.AsString(); text {
	case "true", "1":
		return true, true
	case "false", "0":
		return false, true
	}
	return false, false
}

// IsString reports whether the term is a known string.
func (t *Term) IsString() bool {
	return t.Kind == Scalar && t.value.Type() == cty.String && !t.value.IsNull()
}
