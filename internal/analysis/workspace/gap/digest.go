package gap

import (
	"fmt"
	"slices"
)

// digested is how many gaps of one kind a digest spells out.
const digested = 3

// Digest lists the first gaps of each kind, and counts the others.
// It leaves out the calls that are not installed, of which there may be thousands: reports give their number.
func Digest(gaps []Gap) (lines []string) {
	var kinds []Kind
	messages := map[Kind][]string{}
	for _, gap := range gaps {
		if gap.Kind != NotInstalled {
			if !slices.Contains(kinds, gap.Kind) {
				kinds = append(kinds, gap.Kind)
			}
			messages[gap.Kind] = append(messages[gap.Kind], gap.Message)
		}
	}
	for _, kind := range kinds {
		all := messages[kind]
		for _, message := range all[:min(len(all), digested)] {
			lines = append(lines, fmt.Sprintf("%s [%s]", message, kind))
		}
		if len(all) > digested {
			lines = append(lines, fmt.Sprintf("And %d more, which --format json lists. [%s]", len(all)-digested, kind))
		}
	}
	return lines
}
