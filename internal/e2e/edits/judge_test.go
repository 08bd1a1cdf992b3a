package edits

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/testtool"
)

// verdict compares the preview of one edit with its real plan. Its maps are by address.
type verdict struct {
	faults map[string]string
	// certain counts the real changes that the preview is rightly certain of, and doubted holds those that it says may happen.
	certain int
	doubted map[string]testtool.PreviewChange
	// needless holds the uncertain entries that did not happen.
	needless []testtool.PreviewChange
}

// covers reports whether an entry's address, in which [*] stands for any key or none, includes a real one.
func covers(entry, address string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(entry), `\[\*\]`, `(\[[^\]]*\])?`) + "$").MatchString(address)
}

func judge(actual map[string]string, entries []testtool.PreviewChange) verdict {
	v := verdict{faults: map[string]string{}, doubted: map[string]testtool.PreviewChange{}}
	fault := func(address string, entry testtool.PreviewChange) {
		v.faults[address] = fmt.Sprintf("the plan has %s; the preview has %s", cmp.Or(actual[address], "nothing"), entry)
	}
	shown := map[string]testtool.PreviewChange{}
	for _, entry := range entries {
		happens := false
		for address := range actual {
			if entry.Address == address || !entry.Certain && covers(entry.Address, address) {
				if happens = true; entry.Address == address || shown[address].Action == "" {
					shown[address] = entry
				}
			}
		}
		if !happens && entry.Certain {
			fault(entry.Address, entry)
		} else if !happens {
			v.needless = append(v.needless, entry)
		}
	}
	for address, action := range actual {
		switch entry := shown[address]; {
		case entry.Action == "", entry.Certain && entry.Action != action, testtool.Destroys(action) && !testtool.Destroys(entry.Action):
			fault(address, entry)
		case entry.Certain:
			v.certain++
		default:
			v.doubted[address] = entry
		}
	}
	return v
}

func TestJudge(t *testing.T) {
	// An action that ends in ? is not certain.
	for _, c := range []struct{ actual, address, said, want string }{
		{"replace", "a.b[0]", "replace", "certain"},
		{"replace", "a.b[0]", "replace?", "doubted"},
		{"update", "a.b[0]", "replace?", "doubted"},
		{"destroy", "a.b[*]", "destroy?", "doubted"},
		{"", "a.b[0]", "update?", "needless"},
		{"", "a.b[0]", "update", "fault"},
		{"update", "a.b[0]", "replace", "fault"},
		{"destroy", "a.b[0]", "replace", "fault"},
		{"replace", "a.b[0]", "update?", "fault"},
		{"destroy", "a.b[*]", "create?", "fault"},
		{"update", "a.c[*]", "update?", "fault needless"},
		{"move", "", "", "fault"},
	} {
		actual, entries := map[string]string{}, []testtool.PreviewChange{}
		if c.actual != "" {
			actual["a.b[0]"] = c.actual
		}
		if action, doubted := strings.CutSuffix(c.said, "?"); action != "" {
			entries = append(entries, testtool.PreviewChange{Address: c.address, Action: action, Certain: !doubted})
		}
		v := judge(actual, entries)
		got := strings.Repeat("fault ", len(v.faults)) + strings.Repeat("certain ", v.certain) +
			strings.Repeat("doubted ", len(v.doubted)) + strings.Repeat("needless ", len(v.needless))
		if strings.TrimSpace(got) != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
