package layout

import (
	"reflect"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gap"
)

// Call is a module call, or a Terragrunt unit, whose source had to be evaluated.
type Call struct {
	// Dir is where its source starts from.
	Dir string
	// Sources has the source if that is local. If Gap is set, it has patterns of the local sources that are possible.
	Sources []string
	Gap     gap.Gap
}

// computed is what the computed sources of one root came to.
type computed struct {
	root  *Root
	calls []Call
	reads *source.Reads
}

// computeCalls evaluates the sources that rest on variables, and reports whether there are any.
func (l *Layout) computeCalls(tree *source.Tree, sorted []string) bool {
	seen := map[string]bool{}
	for _, dir := range sorted {
		if !l.dirs[dir].computesSource || l.options.ComputedCalls == nil {
			continue
		}
		for _, root := range l.RootsOf(dir) {
			if !seen[root.Dir] {
				seen[root.Dir] = true
				recording, reads := tree.Recording()
				l.computed = append(l.computed, computed{root, l.options.ComputedCalls(recording, root), reads})
			}
		}
	}
	for _, c := range l.computed {
		for _, call := range c.calls {
			for _, callee := range targetsOf(tree, call.Dir, call.Sources) {
				if call.Gap.Kind == "" && !slices.Contains(l.callers[callee], call.Dir) {
					l.callers[callee], l.chosen[call.Dir] = append(l.callers[callee], call.Dir), append(l.chosen[call.Dir], callee)
				}
			}
		}
	}
	return len(l.computed) > 0
}

// callsHold reports whether the computed sources are the same in tree.
func (l *Layout) callsHold(tree *source.Tree) bool {
	return !slices.ContainsFunc(l.computed, func(c computed) bool {
		return !c.reads.HoldIn(tree) && !reflect.DeepEqual(c.calls, l.options.ComputedCalls(tree, c.root))
	})
}
