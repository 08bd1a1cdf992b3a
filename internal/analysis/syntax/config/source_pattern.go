package config

import (
	"regexp"
	"strings"
)

// AnyText stands in a pattern of a module source for a part that is not known.
const AnyText = "*"

// Unread is a file with a part that does not load, and that may be a module call.
type Unread struct {
	Problem Problem
	// Sources are patterns of the local sources that the file may name.
	Sources []string
}

var (
	sourceArgument = regexp.MustCompile(`\bsource"?[ \t]*[=:]?[ \t]*(?:"((?:\$\{[^}\n]*\}|[^"\n])*)|(\.{1,2}/[^"\s]*)|(?:var|local)\.|\w+\()`)
	interpolation  = regexp.MustCompile(`[$%]\{[^}]*\}?`)
	commentLine    = regexp.MustCompile(`(?m)^[ \t]*(?:#|//).*`)
	moduleHeader   = regexp.MustCompile(`\bmodule\s+"?[\w-]+"?\s*\{|"module"\s*:`)
)

// UnreadOf returns what the text says of a file that has problems.
func UnreadOf(file *File) Unread {
	unread := Unread{Problem: file.Problems[0]}
	// NUL bytes are dropped so that the text of a file saved as UTF-16 can be searched.
	text := commentLine.ReplaceAllString(strings.NewReplacer("\x00", "", "\r", "\n").Replace(file.Source.Text), "")
	if file.Source.Err != nil && !file.Source.Missing() {
		unread.Sources = []string{AnyText}
	}
	// Resources and provisioners have a source too, so one that is computed counts only in a call.
	computedCounts := len(file.Dropped) == 0 && moduleHeader.MatchString(text)
	for _, pattern := range sourcePatterns(text) {
		if computedCounts || !strings.Contains(pattern, AnyText) {
			unread.Sources = append(unread.Sources, pattern)
		}
	}
	for _, dropped := range file.Dropped {
		if text := commentLine.ReplaceAllString(dropped.Text(), ""); moduleHeader.MatchString(text) {
			unread.Sources = append(unread.Sources, sourcePatterns(text)...)
		}
	}
	return unread
}

// sourcePatterns returns the source arguments in a text that may be local.
func sourcePatterns(text string) []string {
	var patterns []string
	for _, match := range sourceArgument.FindAllStringSubmatch(text, -1) {
		pattern := interpolation.ReplaceAllString(strings.TrimSpace(match[1]+match[2]), AnyText)
		if pattern == "" && !strings.HasSuffix(match[0], `"`) {
			pattern = AnyText
		}
		if MayBeLocal(pattern) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// MayBeLocal reports whether a source that matches a pattern can be a path.
func MayBeLocal(pattern string) bool {
	return IsLocalSource(pattern) || strings.HasPrefix(strings.TrimLeft(pattern, "."), AnyText) && !strings.ContainsAny(pattern, "?:")
}
