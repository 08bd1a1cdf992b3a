package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// Versions is a set of constraints that must all hold. The empty set permits every version.
type Versions []*version.Constraint

// RequiredVersions returns the required_version of all these modules.
func RequiredVersions(modules ...*Module) Versions {
	var all Versions
	for _, module := range modules {
		var own Versions
		for _, settings := range module.Settings {
			text, ok := settings.Attr("required_version").ConstantString()
			if ok && IsOverride(settings.Range.File.Path) {
				own = nil
			}
			own = append(own, ParseVersions(text)...)
		}
		for _, constraint := range own {
			if !slices.ContainsFunc(all, constraint.Equals) {
				all = append(all, constraint)
			}
		}
	}
	return all
}

// ParseVersions reads constraints such as ">= 1.5, < 2". Text that does not parse constrains nothing.
func ParseVersions(text string) Versions {
	constraints, _ := version.NewConstraint(text)
	return Versions(constraints)
}

func (v Versions) String() string {
	texts := make([]string, len(v))
	for i, constraint := range v {
		texts[i] = strings.TrimSpace(constraint.String())
	}
	return strings.Join(texts, ", ")
}

// Permits reports whether the constraints permit a version from low up to, and without, high. An empty high is no bound.
func (v Versions) Permits(low, high string) bool {
	within := slices.Concat(v, ParseVersions(">= "+low), ParseVersions("< "+high))
	// The least version that is permitted is one that a constraint names, or the one after it.
	for _, constraint := range within {
		named, err := version.NewVersion(strings.TrimLeft(constraint.String(), " <>=!~"))
		if err != nil {
			continue
		}
		parts := named.Segments()
		next, _ := version.NewVersion(fmt.Sprintf("%d.%d.%d", parts[0], parts[1], parts[2]+1))
		if all := version.Constraints(within); all.Check(named) || all.Check(named.Core()) || (next != nil && all.Check(next)) {
			return true
		}
	}
	return false
}
