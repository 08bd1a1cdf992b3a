package address

import "slices"

// AnyKey is the key of the instance that stands for all. In a pattern it matches every key, and no key too.
var AnyKey = Key{Kind: UnknownKey}

// Answer is the reply to a question that the files may not settle.
type Answer uint8

// The possible answers.
const (
	No Answer = iota
	Yes
	Maybe
)

// Covers reports whether a key in a pattern stands for another. It is Maybe if only the other is unknown.
func (k Key) Covers(other Key) Answer {
	switch {
	case k == AnyKey || k == other:
		return Yes
	case other == AnyKey && k.Kind != NoKey:
		return Maybe
	}
	return No
}

// MayBe reports whether two keys are equal, or one is unknown and may be the other.
func (k Key) MayBe(other Key) bool { return k.Covers(other) != No && other.Covers(k) != No }

// Covers reports whether another address starts with this pattern.
func (a Address) Covers(other Address) Answer {
	if len(other) < len(a) {
		return No
	}
	answer := Yes
	for i, step := range a {
		switch covered := step.Key.Covers(other[i].Key); {
		case covered == No || step.Block() != other[i].Block():
			return No
		case covered == Maybe:
			answer = Maybe
		}
	}
	return answer
}

// Overlaps reports whether two patterns can agree on all the steps that both have.
func (a Address) Overlaps(other Address) bool {
	n := min(len(a), len(other))
	return slices.EqualFunc(a[:n], other[:n], func(x, y Step) bool {
		return x.Block() == y.Block() && (x.Key.Covers(y.Key) == Yes || y.Key.Covers(x.Key) == Yes)
	})
}

// AllInstances returns the pattern in which each step without a key stands for all its keys.
func (a Address) AllInstances() Address {
	pattern := slices.Clone(a)
	for i := range pattern {
		if pattern[i].Key.Kind == NoKey {
			pattern[i].Key = AnyKey
		}
	}
	return pattern
}

// MayBe reports whether two addresses are equal, but for keys that one of them does not know.
func (a Address) MayBe(other Address) bool { return slices.EqualFunc(a, other, Step.mayBe) }

// MayBeWithin reports whether the address starts with steps that may be prefix.
func (a Address) MayBeWithin(prefix Address) bool {
	return len(prefix) <= len(a) && a[:len(prefix)].MayBe(prefix)
}

func (s Step) mayBe(other Step) bool { return s.Block() == other.Block() && s.Key.MayBe(other.Key) }

// SharedEnd returns how many final steps two addresses may have in common.
func SharedEnd(a, b Address) int {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n].mayBe(b[len(b)-1-n]) {
		n++
	}
	return n
}

// SharedModules returns how many module instances two addresses may start with in common. Each keeps its last step.
func SharedModules(a, b Address) int {
	n := 0
	for n < min(len(a), len(b))-1 && a[n].mayBe(b[n]) {
		n++
	}
	return n
}
