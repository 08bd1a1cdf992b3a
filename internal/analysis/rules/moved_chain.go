package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// arrivals is the detail of a moved-missing finding: the sources of each destination, both as
// written in the innermost module that holds them.
type arrivals map[string][]arrival

type arrival struct {
	source string
	// recorded is set if a moved block has this move already.
	recorded bool
}

func arrivalsOf(d *project.Deployment, placements []*plan.Placement) arrivals {
	found := arrivals{}
	for _, placement := range placements {
		from, to := placement.MovedCall()
		shared := address.SharedModules(from, to)
		from, to, module := from[shared:], to[shared:], to[:shared].Static()
		if from.Static().Equal(to.Static()) {
			continue
		}
		name := to.String()
		if found[name] == nil {
			for _, s := range d.Moves().Statements {
				if s.To.Equal(to) && s.Module.Equal(module) {
					found[name] = append(found[name], arrival{s.From.String(), true})
				}
			}
		}
		found[name] = append(found[name], arrival{source: from.String()})
	}
	return found
}

// conclude says which source wins, where the deployments together bring several to one destination.
func (arrivals) conclude(details []any) string {
	all := arrivals{}
	for _, detail := range details {
		for to, sources := range detail.(arrivals) {
			all[to] = append(all[to], sources...)
		}
	}
	for _, to := range slices.Sorted(maps.Keys(all)) {
		var sources []string
		for _, a := range all[to] {
			sources = append(sources, a.source)
		}
		slices.Sort(sources)
		if sources = slices.Compact(sources); len(sources) > 1 {
			winner := sources[len(sources)-1]
			if at := slices.IndexFunc(all[to], func(a arrival) bool { return a.recorded }); at >= 0 {
				winner = all[to][at].source
			}
			return fmt.Sprintf(" %s lead to %s, which takes a chain of moves. %s", List(sources), to, WhoWins(winner, len(sources)))
		}
	}
	return ""
}

// WhoWins says what a chain of moves from several sources does to a state that holds more than one.
func WhoWins(winner string, sources int) string {
	if sources > 2 {
		return fmt.Sprintf("If a state holds several, the one nearest to %s in the chain wins, and the others are destroyed.", winner)
	}
	return fmt.Sprintf("If a state holds both, %s wins and the other is destroyed.", winner)
}
