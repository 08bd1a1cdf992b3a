package e2e

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/testtool"
)

var (
	conversionSeed  = flag.Uint64("seed", 1, "the first seed of TestRandomConversions")
	conversionCases = flag.Uint64("cases", 36, "how many configurations TestRandomConversions applies")
)

// expectedRefusals are the causes for which a generated configuration may be refused.
var expectedRefusals = regexp.MustCompile(`duplicate|callers supply`)

// TestRandomConversions applies random counted configurations, converts them, and asks real plans whether anything changed.
func TestRandomConversions(t *testing.T) {
	t.Parallel()
	testtool.Need(t, "terraform")
	var mu sync.Mutex
	outcomes := map[string]int{}
	t.Cleanup(func() {
		t.Log(outcomes)
		if total := int(*conversionCases); !t.Failed() && total >= 20 && outcomes["converted"] < total*3/4 {
			t.Errorf("only %d of %d were converted", outcomes["converted"], total)
		}
	})
	for seed := *conversionSeed; seed < *conversionSeed+*conversionCases; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			outcome := convertAndPlan(t, newCountedConfig(seed))
			mu.Lock()
			defer mu.Unlock()
			outcomes[outcome]++
		})
	}
}

func convertAndPlan(t *testing.T, c countedConfig) string {
	s := newSandbox(t, terraform)
	files, target := c.files("")
	s.write(files)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%+v\n%s", c, files)
			s.logChanges(files)
		}
	})
	must(t, s.apply("."))
	drop := func() {
		dropped, _ := c.files(c.names[0])
		// The conversion leaves the files with the lists alone.
		maps.DeleteFunc(dropped, func(name, text string) bool { return text == files[name] })
		s.write(dropped)
	}
	switch c.baseline {
	case "git":
		s.commit()
	case "state":
		s.keepState(".")
	case "edited":
		s.commit()
		drop()
	}
	args := []string{"for-each", target}
	if c.inModule() {
		args = append(args, "--module", "shared")
	}
	before := s.sources()
	if got := s.cli(args...); got.status != 0 {
		cause := expectedRefusals.FindString(got.stderr)
		if got.status != 1 || cause == "" || !maps.Equal(before, s.sources()) {
			t.Fatalf("exit status %d: %s", got.status, got.stderr)
		}
		return "refused: " + cause
	}
	if c.baseline != "edited" {
		plan, err := s.plan(".")
		if must(t, err); plan.Counts != (testtool.Counts{}) {
			t.Fatalf("the plan after converting has %+v", plan.Counts)
		}
		drop()
	}
	wantOnlyDropped(s, c.names[0])
	return "converted"
}

// wantOnlyDropped requires a plan that destroys the instances of one key, and touches no other counted instance.
func wantOnlyDropped(s *sandbox, key string) {
	plan, err := s.plan(".")
	must(s.t, err)
	destroyed := 0
	for _, change := range plan.JSON.ResourceChanges {
		at, err := address.Parse(change.Address)
		must(s.t, err)
		switch hasKey := slices.ContainsFunc(at, func(step address.Step) bool { return step.Key == address.Named(key) }); {
		case hasKey && change.Change.Actions.Delete():
			destroyed++
		case !change.Change.Actions.NoOp() && !strings.Contains(change.Address, ".reader["):
			s.t.Errorf("dropping %q would %v %s", key, change.Change.Actions, change.Address)
		}
	}
	if destroyed == 0 {
		s.t.Errorf("dropping %q destroys nothing", key)
	}
}
