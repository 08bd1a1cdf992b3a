package eval

import "reflect"

// Derive returns what compute makes of a deployment, computed once. T names the result, so each use has a type of its own.
func Derive[T any](d *Deployment, compute func(*Deployment) T) T {
	known, ok := d.derived[reflect.TypeFor[T]()]
	if !ok {
		if known = compute(d); d.derived == nil {
			d.derived = map[reflect.Type]any{}
		}
		d.derived[reflect.TypeFor[T]()] = known
	}
	return known.(T)
}
