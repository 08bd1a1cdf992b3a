package funcs

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var anyList = cty.List(cty.DynamicPseudoType)

var errNotSequence = errors.New("the argument must be a list, set or tuple")

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsSetType() || ty.IsTupleType() }

func listOf(elements []cty.Value, elementType cty.Type) cty.Value {
	if len(elements) == 0 {
		return cty.ListValEmpty(elementType)
	}
	return cty.ListVal(elements)
}

// anyIs returns anytrue, or alltrue for false: one such element decides the result. Null is false.
func anyIs(decisive bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		found := slices.ContainsFunc(args[0].AsValueSlice(), func(v cty.Value) bool { return v.RawEquals(cty.True) == decisive })
		return cty.BoolVal(found == decisive), nil
	}, cty.List(cty.Bool))
}

func toCollection(kind func(cty.Type) cty.Type) function.Function {
	want := kind(cty.DynamicPseudoType)
	to := stdlib.MakeToFunc(want)
	return function.New(&function.Spec{
		Params: to.Params(),
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			value, err := asCollection(args[0], want)
			if err != nil {
				return cty.NilVal, err
			}
			return to.Call([]cty.Value{value})
		},
	})
}

// The library's distinct compares all pairs.
var distinctFunc = define(func(args []cty.Value) (cty.Value, error) {
	elementType := args[0].Type().ElementType()
	seen := cty.NewValueSet(elementType)
	var kept []cty.Value
	for _, element := range args[0].AsValueSlice() {
		if !seen.Has(element) {
			seen.Add(element)
			kept = append(kept, element)
		}
	}
	return listOf(kept, elementType), nil
}, anyList)

var indexFunc = define(func(args []cty.Value) (cty.Value, error) {
	if ty := args[0].Type(); !ty.IsListType() && !ty.IsTupleType() {
		return cty.NilVal, errors.New("the first argument must be a list or tuple")
	}
	at := slices.IndexFunc(args[0].AsValueSlice(), func(v cty.Value) bool { return v.Equals(args[1]).RawEquals(cty.True) })
	if at < 0 {
		return cty.NilVal, errors.New("the list has no such element")
	}
	return cty.NumberIntVal(int64(at)), nil
}, cty.DynamicPseudoType, cty.DynamicPseudoType)

var lengthFunc = define(func(args []cty.Value) (cty.Value, error) {
	switch {
	case args[0].Type() == cty.String:
		return stdlib.Strlen(args[0])
	case args[0].CanIterateElements():
		return cty.NumberIntVal(int64(args[0].LengthInt())), nil
	}
	return cty.NilVal, errors.New("the argument must be a string or a collection")
}, cty.DynamicPseudoType)

var lookupFunc = defineVariadic(lookup,
	&function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
	cty.DynamicPseudoType, cty.String)

func lookup(args []cty.Value) (cty.Value, error) {
	from, key, defaults := args[0], args[1], args[2:]
	if len(defaults) > 1 {
		return cty.NilVal, errors.New("too many arguments: want 2 or 3")
	}
	switch ty := from.Type(); {
	case ty.IsObjectType():
		if ty.HasAttribute(key.AsString()) {
			return from.GetAttr(key.AsString()), nil
		}
	case ty.IsMapType():
		if len(defaults) == 1 {
			fallback, err := convertTo(defaults[0], ty.ElementType())
			if err != nil {
				return cty.NilVal, fmt.Errorf("the default must have the type of the map's elements: %w", err)
			}
			defaults = []cty.Value{fallback}
		}
		if from.HasIndex(key).True() {
			return from.Index(key), nil
		}
	default:
		return cty.NilVal, errors.New("the first argument must be a map or an object")
	}
	if len(defaults) == 0 {
		return cty.NilVal, errors.New("there is no such key, and no default")
	}
	return defaults[0], nil
}

var matchKeysFunc = define(func(args []cty.Value) (cty.Value, error) {
	values := args[0].AsValueSlice()
	if len(values) != args[1].LengthInt() {
		return cty.NilVal, errors.New("values and keys must have the same length")
	}
	ty, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
	if ty == cty.NilType {
		return cty.NilVal, errors.New("keys and the search set must have the same type")
	}
	keys, keysErr := convert.Convert(args[1], ty)
	search, searchErr := convert.Convert(args[2], keys.Type())
	if err := errors.Join(keysErr, searchErr); err != nil {
		return cty.NilVal, err
	}
	wanted := cty.NewValueSet(search.Type().ElementType())
	for _, key := range search.AsValueSlice() {
		wanted.Add(key)
	}
	var matched []cty.Value
	for i, key := range keys.AsValueSlice() {
		if wanted.Length() > 0 && wanted.Has(key) {
			matched = append(matched, values[i])
		}
	}
	return listOf(matched, args[0].Type().ElementType()), nil
}, anyList, anyList, anyList)

var oneFunc = define(func(args []cty.Value) (cty.Value, error) {
	switch ty := args[0].Type(); {
	case !isSequence(ty):
		return cty.NilVal, errNotSequence
	case args[0].LengthInt() > 1:
		return cty.NilVal, errors.New("the argument has more than one element")
	case args[0].LengthInt() == 1:
		return args[0].AsValueSlice()[0], nil
	case ty.IsTupleType():
		return cty.NullVal(cty.DynamicPseudoType), nil
	default:
		return cty.NullVal(ty.ElementType()), nil
	}
}, cty.DynamicPseudoType)

var sumFunc = define(func(args []cty.Value) (cty.Value, error) {
	if !isSequence(args[0].Type()) {
		return cty.NilVal, errNotSequence
	}
	if args[0].LengthInt() == 0 {
		return cty.NilVal, errors.New("an empty list has no sum")
	}
	var total cty.Value
	for i, element := range args[0].AsValueSlice() {
		number, err := convertTo(element, cty.Number)
		switch {
		case err != nil:
			return cty.NilVal, err
		case number.IsNull():
			return cty.NilVal, errors.New("an element is null")
		case i == 0:
			total = number
		default:
			total = total.Add(number)
		}
	}
	return total, nil
}, cty.DynamicPseudoType)

var transposeFunc = define(func(args []cty.Value) (cty.Value, error) {
	lists, keysOf := args[0].AsValueMap(), map[string][]cty.Value{}
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		if lists[key].IsNull() || slices.ContainsFunc(lists[key].AsValueSlice(), cty.Value.IsNull) {
			return cty.NilVal, errors.New("the map holds a null")
		}
		for _, value := range lists[key].AsValueSlice() {
			keysOf[value.AsString()] = append(keysOf[value.AsString()], cty.StringVal(key))
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	transposed := make(map[string]cty.Value, len(keysOf))
	for value, keys := range keysOf {
		transposed[value] = cty.ListVal(keys)
	}
	return cty.MapVal(transposed), nil
}, cty.Map(cty.List(cty.String)))
