// Package applylog finds, in the output of a failed apply, the resources whose objects exist already.
package applylog

import (
	"regexp"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// Conflict is a create that failed because the object exists.
type Conflict struct {
	Address address.Address
	// Path is the full ID of the object that is in the way, if the message gives one.
	Path string
	// Name is what AWS calls the object that it was asked to create, if the message says.
	Name string
	// Foreign is set if someone else has the name, so that there is nothing to import.
	Foreign bool
}

// words matches phrases wherever a line was wrapped in them.
func words(phrases ...string) *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(strings.Join(phrases, "|"), " ", `\s+`))
}

var (
	// exists is how providers say it in a summary, and existsCode in a detail, which other output may run into.
	exists = words(`(?i)already exists?\b`, `already own it`, `has been taken in this account`, `re-?use a name that is still in use`)
	// The codes of AWS, then the phrases of Azure, Google and Kubernetes.
	existsCode = words(`[aA]lready_?Exists`, `ALREADY_EXISTS`, `AlreadyOwnedByYou`, `\w\.Duplicate\b`, `Duplicate\w*(Name|Listener|Item|Record)`, `ResourceExists`, `QueueNameExists`,
		`(?s:StatusCode: 4\d\d.*already exist)`, `needs to be imported into the State`, `(?s:Error 409: .*(already exist|duplicate))`, `" already exists`)
	notCreating = regexp.MustCompile(`(?i)^(error |failed to )?(updat|modif|delet|destroy|read|renam|tagg)`)
	foreign     = words(`(?s:CreateBucket.*BucketAlreadyExists)`, `requested bucket name is not available`, `AlreadyTaken`)

	paths = words(`with the ID "([^"]+)" already exists`, `resource '(projects/[^']+)' already exists`,
		`\[(projects/[^\]\s]+)\] already exists`, `\b(projects/\S+) already exists`, `already exists: (projects/[^\s,]*[^\s,.])`)
	name = regexp.MustCompile(`^(?:[eE]rror )?creating [\w\s-]+?\s\(([^\s()]+)\):`)
)

// Read returns the conflicts of a log, each once, and the number of other errors that name a resource.
// The log may be text, with colours, wrapped lines and a CI system's timestamps, or the output of apply -json.
func Read(log string) (conflicts []Conflict, others int) {
	seen := map[string]bool{}
	for _, d := range diagnostics(log) {
		at, err := address.Parse(d.Address)
		if err != nil || at.Last().Mode != address.Managed || seen[at.String()] {
			continue
		}
		message := d.Summary + "\n" + d.Detail
		if notCreating.MatchString(d.Summary) || (!exists.MatchString(d.Summary) && !existsCode.MatchString(message)) {
			others++
			continue
		}
		seen[at.String()] = true
		conflicts = append(conflicts, Conflict{at, strings.ReplaceAll(capture(paths, message), "\n", ""), capture(name, d.Summary), foreign.MatchString(message)})
	}
	return conflicts, others
}

// capture returns the group that matched, or "".
func capture(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return strings.Join(match[1:], "")
	}
	return ""
}
