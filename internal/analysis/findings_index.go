package analysis

import (
	"maps"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
)

// findingsIndex holds the latest result of each root, indexed so that replacing one costs only what it holds.
type findingsIndex struct {
	results map[string]*result
	// readers are the roots that read from each directory.
	readers multimap[string, string, struct{}]
	// byFile holds the findings shown in each file, by the root or the topic that gave them.
	byFile  multimap[string, any, []Finding]
	exports multimap[topic, string, []rules.Export]
	across  map[topic][]Finding
	// touched are the files whose findings may have changed since they were last taken.
	touched map[string]bool
}

// topic is what a rule compares between roots.
type topic struct {
	rule *rules.Rule
	key  uint64
}

type multimap[K, L comparable, V any] map[K]map[L]V

func (m multimap[K, L, V]) set(key K, sub L, value V) {
	if m[key] == nil {
		m[key] = map[L]V{}
	}
	m[key][sub] = value
}

func (m multimap[K, L, V]) remove(key K, sub L) {
	if delete(m[key], sub); len(m[key]) == 0 {
		delete(m, key)
	}
}

func newFindingsIndex() *findingsIndex {
	return &findingsIndex{
		results: map[string]*result{}, readers: multimap[string, string, struct{}]{}, byFile: multimap[string, any, []Finding]{},
		exports: multimap[topic, string, []rules.Export]{}, across: map[topic][]Finding{}, touched: map[string]bool{},
	}
}

// put replaces the result of a root. A nil result removes it.
func (l *findingsIndex) put(s *Snapshot, dir string, next *result) {
	topics := map[topic]bool{}
	if old := l.results[dir]; old != nil {
		for _, read := range old.dirs {
			l.readers.remove(read, dir)
		}
		for _, export := range old.exports {
			topics[topic{export.Rule, export.Key}] = true
			l.exports.remove(topic{export.Rule, export.Key}, dir)
		}
		l.file(dir, old.findings, nil)
		delete(l.results, dir)
	}
	if next != nil {
		l.results[dir] = next
		for _, read := range next.dirs {
			l.readers.set(read, dir, struct{}{})
		}
		for _, export := range next.exports {
			t := topic{export.Rule, export.Key}
			topics[t] = true
			l.exports.set(t, dir, append(l.exports[t][dir], export))
		}
		l.file(dir, nil, next.findings)
	}
	for t := range topics {
		l.compare(s, t)
	}
}

// compare runs a rule over what all roots exported under one key.
func (l *findingsIndex) compare(s *Snapshot, t topic) {
	var exports []rules.Export
	for _, dir := range slices.Sorted(maps.Keys(l.exports[t])) {
		exports = append(exports, l.exports[t][dir]...)
	}
	var findings []Finding
	if len(exports) > 1 {
		findings = t.rule.Across(exports)
		for i := range findings {
			findings[i] = findings[i].Concealed(&s.secretKeys)
			findings[i].Rule = t.rule.Name
		}
		findings = s.configured(findings)
	}
	l.file(t, l.across[t], findings)
	if l.across[t] = findings; len(findings) == 0 {
		delete(l.across, t)
	}
}

// file replaces the findings that one owner contributes.
func (l *findingsIndex) file(owner any, old, next []Finding) {
	for _, finding := range old {
		for _, path := range pathsOf(finding) {
			l.byFile.remove(path, owner)
			l.touched[path] = true
		}
	}
	for _, finding := range next {
		for _, path := range pathsOf(finding) {
			l.byFile.set(path, owner, append(l.byFile[path][owner], finding))
			l.touched[path] = true
		}
	}
}

func pathsOf(finding Finding) []string {
	var paths []string
	for _, place := range finding.Places() {
		if !slices.Contains(paths, place.File.Path) {
			paths = append(paths, place.File.Path)
		}
	}
	return paths
}

// findingsIn returns the merged findings that are shown in a file.
func (l *findingsIndex) findingsIn(path string) []Finding {
	return rules.Merge(slices.Concat(slices.Collect(maps.Values(l.byFile[path]))...))
}

// all returns the findings of the whole workspace, unmerged.
func (l *findingsIndex) all() []Finding {
	findings := slices.Concat(slices.Collect(maps.Values(l.across))...)
	for _, r := range l.results {
		findings = append(findings, r.findings...)
	}
	return findings
}
