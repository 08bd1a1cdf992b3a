package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis"
	"github.com/tfls-ext/tfls-ext/internal/plain"
)

// gapsShown is how many gaps of one kind the summary spells out.
const gapsShown = 3

// gapSummary lists what could not be read, by kind. The calls that are not installed have their count instead.
func (r *Report) gapSummary() string {
	var kinds []analysis.GapKind
	messages := map[analysis.GapKind][]string{}
	for _, gap := range r.Gaps {
		if gap.Kind != analysis.NotInstalled {
			if !slices.Contains(kinds, gap.Kind) {
				kinds = append(kinds, gap.Kind)
			}
			messages[gap.Kind] = append(messages[gap.Kind], gap.Message)
		}
	}
	if len(kinds) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("Not everything could be read, so findings may be missing:\n")
	for _, kind := range kinds {
		all := messages[kind]
		for _, message := range all[:min(len(all), gapsShown)] {
			fmt.Fprintf(&out, "- %s [%s]\n", plain.Line(message), kind)
		}
		if len(all) > gapsShown {
			fmt.Fprintf(&out, "- And %d more, which --format json lists. [%s]\n", len(all)-gapsShown, kind)
		}
	}
	return out.String()
}
