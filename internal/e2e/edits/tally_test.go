package edits

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	seeds           = "seeds"
	seedsNotApplied = "seeds left out, since the apply failed or left changes"
	editsNotPlanned = "edits left out, since the real plan fails"
	editsJudged     = "edits judged"
	editsOnMock     = "edits judged on the mock"
	editsEmpty      = "edits whose real plan is empty"
	editsFailed     = "edits with a fault"
	realChanges     = "real changes"
	certainChanges  = "real changes that are certain"
	needlessEntries = "uncertain entries that did not happen"
)

// tally counts what happened in all seeds.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
	// types counts the real updates and replacements of each AWS type, and doubts the real changes in doubt by cause.
	types, doubts map[string]int
}

func newTally() *tally {
	return &tally{counts: map[string]int{editsFailed: 0}, types: map[string]int{}, doubts: map[string]int{}}
}

func (t *tally) add(what string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[what] += n
}

var (
	resourceType = regexp.MustCompile(`\b(aws|terraform|null|random|local|tls)_\w+`)
	argumentName = regexp.MustCompile(`^\w*`)
)

func (t *tally) addEdit(s *scenario, actual map[string]string, v verdict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[editsJudged]++
	t.counts[editsEmpty] += 1 - min(len(actual), 1)
	t.counts[editsFailed] += min(len(v.faults), 1)
	t.counts[needlessEntries] += len(v.needless)
	parts := []string{"", ", from " + s.prior()}
	if onMock(s.seed) {
		t.counts[editsOnMock]++
		parts = append(parts, ", on the mock")
	}
	for _, part := range parts {
		t.counts[realChanges+part] += len(actual)
		t.counts[certainChanges+part] += v.certain
	}
	for address, action := range actual {
		if t.counts["real action "+action]++; onMock(s.seed) && (action == "update" || action == "replace") {
			t.types[resourceType.FindString(address)]++
		}
	}
	for address, entry := range v.doubted {
		cause := resourceType.FindString(address)
		if len(entry.Causes) > 0 {
			cause += "." + argumentName.FindString(entry.Causes[0].Argument)
		}
		t.doubts[fmt.Sprintf("%s: may %s, does %s", cause, entry.Action, actual[address])]++
	}
}

// report prints the counts. It fails a run that is large enough to tell if too little is certain, or too much is left out.
func (t *tally) report(test *testing.T) {
	var text strings.Builder
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&text, "%6d %s\n", t.counts[what], what)
	}
	share := 100 * float64(t.counts[certainChanges]) / float64(max(t.counts[realChanges], 1))
	fmt.Fprintf(&text, "%6d AWS types with a real update or replacement\n%5.1f%% of real changes are certain\n", len(t.types), share)
	causes := slices.SortedFunc(maps.Keys(t.doubts), func(a, b string) int { return cmp.Or(t.doubts[b]-t.doubts[a], cmp.Compare(a, b)) })
	for _, cause := range causes[:min(len(causes), 15)] {
		fmt.Fprintf(&text, "%6d in doubt: %s\n", t.doubts[cause], cause)
	}
	test.Logf("tally:\n%s", &text)
	if t.counts[seeds] < 5 {
		return
	}
	if share < 90 {
		test.Errorf("only %.1f%% of real changes are certain", share)
	}
	if all := t.counts[seeds] * editsPerSeed; t.counts[editsJudged] < all*4/5 {
		test.Errorf("only %d of %d edits were judged", t.counts[editsJudged], all)
	}
}
