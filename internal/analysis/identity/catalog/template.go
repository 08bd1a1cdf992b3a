package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Template is the format of an import ID, such as "{zone_id}_{name}[_{set_identifier}]".
type Template []Segment

// Segment is a piece of a Template. Exactly one of Text, Arg, Provider and
// Optional is set.
type Segment struct {
	// Text stands for itself.
	Text string
	// Arg is the path of an argument, written {arg}.
	Arg string
	// Provider is a setting of the provider, written {@account}: one of
	// partition, account, region, dns_suffix, subscription, owner, project and zone.
	Provider string
	// Filter changes the value of Arg or Provider: "last" keeps what follows
	// the last slash, and "noscheme" drops "https://".
	Filter string
	// Optional is a group, written [...], that is left out if an argument in
	// it is unset. Groups do not nest.
	Optional Template
}

var (
	providerSettings = []string{"partition", "account", "region", "dns_suffix", "subscription", "owner", "project", "zone"}
	filters          = []string{"last", "noscheme"}
	isPath           = regexp.MustCompile(`^[A-Za-z_][\w-]*(\.[A-Za-z_][\w-]*)*$`).MatchString
)

// ParseTemplate parses the format of an import ID.
func ParseTemplate(s string) (Template, error) {
	if s == "" {
		return nil, errors.New("the import ID is empty")
	}
	t, err := parseSegments(s)
	if err != nil {
		return nil, fmt.Errorf("import ID %q: %w", s, err)
	}
	return t, nil
}

func parseSegments(s string) (Template, error) {
	var t Template
	for s != "" {
		segment, rest, err := cutSegment(s)
		if err != nil {
			return nil, err
		}
		t, s = append(t, segment), rest
	}
	return t, nil
}

func cutSegment(s string) (segment Segment, rest string, err error) {
	switch s[0] {
	case '{':
		return cutEnclosed(s, "}", parsePlaceholder)
	case '[':
		return cutEnclosed(s, "]", parseGroup)
	case '}', ']':
		return Segment{}, "", fmt.Errorf("%q closes nothing", s[:1])
	}
	end := strings.IndexAny(s, "{}[]")
	if end < 0 {
		end = len(s)
	}
	return Segment{Text: s[:end]}, s[end:], nil
}

func cutEnclosed(s, closer string, parse func(string) (Segment, error)) (Segment, string, error) {
	inner, rest, ok := strings.Cut(s[1:], closer)
	if !ok {
		return Segment{}, "", fmt.Errorf("%q is not closed", s[:1])
	}
	segment, err := parse(inner)
	return segment, rest, err
}

func parseGroup(inner string) (Segment, error) {
	if strings.Contains(inner, "[") {
		return Segment{}, errors.New("[...] groups do not nest")
	}
	group, err := parseSegments(inner)
	if err == nil && len(group.Args()) == 0 {
		err = fmt.Errorf("the group [%s] holds no argument", inner)
	}
	return Segment{Optional: group}, err
}

func parsePlaceholder(inner string) (Segment, error) {
	name, filter, filtered := strings.Cut(inner, "|")
	if filtered && !slices.Contains(filters, filter) {
		return Segment{}, fmt.Errorf("unknown filter %q; there are %s", filter, strings.Join(filters, ", "))
	}
	if setting, ok := strings.CutPrefix(name, "@"); ok {
		if !slices.Contains(providerSettings, setting) {
			return Segment{}, fmt.Errorf("unknown provider setting %q; there are %s", setting, strings.Join(providerSettings, ", "))
		}
		return Segment{Provider: setting, Filter: filter}, nil
	}
	if !isPath(name) {
		return Segment{}, fmt.Errorf("%q is not an argument", name)
	}
	return Segment{Arg: name, Filter: filter}, nil
}

// Args returns the paths of the arguments that the template uses, groups included.
func (t Template) Args() []string {
	var paths []string
	for _, s := range t {
		if s.Arg != "" {
			paths = append(paths, s.Arg)
		}
		paths = append(paths, s.Optional.Args()...)
	}
	return paths
}

// String returns the template as ParseTemplate reads it.
func (t Template) String() string {
	var b strings.Builder
	for _, s := range t {
		b.WriteString(s.String())
	}
	return b.String()
}

// String returns the segment as it is written in a template.
func (s Segment) String() string {
	name := s.Arg
	switch {
	case s.Text != "":
		return s.Text
	case s.Optional != nil:
		return "[" + s.Optional.String() + "]"
	case s.Provider != "":
		name = "@" + s.Provider
	}
	if s.Filter != "" {
		name += "|" + s.Filter
	}
	return "{" + name + "}"
}
