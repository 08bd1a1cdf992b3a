package e2e

import (
	"strings"
	"testing"
)

// TestFaults gives the judge of histories one wrong edit of each kind, and some right ones that come close.
func TestFaults(t *testing.T) {
	// Each change is the action, the addresses in the state and afterwards, and the labels at these. A dash is nothing.
	planOf := func(changes string) *realPlan {
		var p realPlan
		for change := range strings.SplitSeq(strings.ReplaceAll(changes, "@", "terraform_data."), ";") {
			words := strings.Fields(change)
			for i := range words {
				words[i] = strings.TrimPrefix(words[i], "-")
			}
			if words[0] == "output" {
				p.outputs = append(p.outputs, words[1])
			} else {
				p.changes = append(p.changes, realChange{action: words[0], from: words[1], to: words[2], label: words[3], newLabel: words[4]})
			}
		}
		return &p
	}
	const (
		kept    = "keep @x @x #x #x"
		shifted = "replace @x[0] @x[0] #x<a> #x<b>; destroy @x[1] @x[1] #x<b> -"
		renamed = "destroy @x @x #x -; create - @y - #x"
		dropped = "destroy @x[0] @x[0] #x<a> -; "
	)
	edited := expectation{edited: true}
	for _, c := range []struct {
		expectation
		before, after, want string
	}{
		{expectation{}, kept, "keep @x @y #x #x", ""},
		{expectation{}, kept, kept + "; create - @y - #y", "the plan was empty"},
		{edited, kept, kept + "; create - @y - #y", "the instances were"},
		{edited, kept, kept + "; output o", "an output that stayed"},
		{edited, kept, "replace @x @y #x #x", "was untouched"},
		{expectation{edited: true, readers: []string{"terraform_data.x"}}, kept, "replace @x @x #x #x", ""},
		{expectation{edited: true, readers: []string{"terraform_data.x"}}, kept, "destroy @x @x #x -", "was untouched"},
		{expectation{edited: true, readers: []string{"terraform_data.y"}}, kept, "replace @x @x #x #x", "was untouched"},
		{edited, "forget @x @x #x -", "destroy @x @y #x -", "was forgotten"},
		{edited, "update @x @x #x #x", "replace @x @y #x #x", "fares worse"},
		{edited, "replace @x @x #x #x", renamed, "fares worse"},
		{edited, "destroy @x @x #x -; create - @y - #y", "update @x @y #x #y", "another block"},
		{edited, renamed, "destroy @x @x #x -; create - @z - #x", ""},
		{expectation{edited: true, restores: true}, renamed, renamed, "the recorded move misses"},
		{edited, shifted, dropped + `keep @x[1] @x["b"] #x<b> #x<b>`, ""},
		{edited, shifted, `replace @x[0] @x["b"] #x<a> #x<b>; destroy @x[1] @x[1] #x<b> -`, "the conversion does not keep"},
		{expectation{edited: true, onlyShifts: true}, shifted, dropped + `replace @x[1] @x["b"] #x<b> #x<b>`, "the conversion does not keep"},
		{expectation{edited: true, renamed: map[string]string{"a": "b"}}, "update @x[0] @x[0] #x<a> #x<b>", dropped + `create - @x["b"] - #x<b>`, "edited in place"},
	} {
		got := strings.Join(c.faults(planOf(c.before), planOf(c.after)), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("from %s\nto %s\ngot %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
