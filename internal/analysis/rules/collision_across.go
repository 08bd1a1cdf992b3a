package rules

import (
	"fmt"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
)

// exportedClaim is a claim as other roots see it.
type exportedClaim struct {
	rootClaim
	shared, outcome string
}

func exportClaims(p *Pass, d *project.Deployment) {
	if !comparedAcross(d) {
		return
	}
	for _, claim := range d.Claims() {
		if !claim.Object.Known() || !claim.Universal() {
			continue
		}
		if s, known := newRootClaim(d, claim.Instance, claim.Object.From(term.Origin{Defaults: claim.Origin().Defaults}), claim.Guard, placeOfClaim(claim)); known {
			_, outcome := consequence(claim, claim)
			p.Export(claim.Object.Hash(), exportedClaim{s, sharedObject(claim), outcome})
		}
	}
}

func collisionsAcross(exports []Export) []Finding {
	var findings []Finding
	for i, export := range exports {
		claim := export.Value.(exportedClaim)
		earlier := exports[:min(i, maxRivals)]
		if at := slices.IndexFunc(earlier, func(e Export) bool { return claim.rivals(e.Value.(exportedClaim).rootClaim) }); at >= 0 {
			finding, this, that := acrossFinding(claim.rootClaim, earlier[at].Value.(exportedClaim).rootClaim, "claims the same object")
			finding.Message = fmt.Sprintf("%s and %s %s, from different states. %s", this, that, claim.shared, claim.outcome)
			findings = append(findings, finding)
		}
	}
	return findings
}
