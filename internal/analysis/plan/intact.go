package plan

import (
	"fmt"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
)

// Intact reports whether every object of the baseline surely keeps an address. That is the usual case,
// and a revision answers it from the addresses that it remembers, so a keystroke does not evaluate the old files.
func (b *Prior) Intact(now *eval.Deployment, moves *Moves) bool {
	objects := b.outline()
	// A move from an address that is still declared fails the plan, which is another rule's finding.
	if !slices.ContainsFunc(objects, func(object Object) bool { return isGone(now, object, object.Address) }) {
		return true
	}
	for i, outcome := range moves.Replay(Addresses(objects)) {
		if isGone(now, objects[i], outcome.Address) {
			return false
		}
	}
	return true
}

// outline returns the objects, perhaps without their instances.
func (b *Prior) outline() []Object {
	if b.revision == nil {
		return b.Objects(eval.Options{})
	}
	key := fmt.Sprint(b.Config.Root.Dir, b.Config.Root.OpenTofu, b.spec)
	known, ok := b.revision.Derived.Load(key)
	if !ok {
		objects := b.Objects(eval.Options{})
		for i := range objects {
			objects[i].Instance = nil
		}
		known, _ = b.revision.Derived.LoadOrStore(key, objects)
	}
	return known.([]Object)
}
