package layout

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gap"
)

// unread is something that the scan could not read, and what it may call or deploy.
type unread struct {
	gap gap.Gap
	// targets are patterns of the directories, as absolute paths unless they start with config.AnyText.
	targets []string
}

// targetsOf returns the patterns of the directories that sources name, as called from dir.
func targetsOf(tree *source.Tree, dir string, sources []string) []string {
	targets := make([]string, len(sources))
	for i, from := range sources {
		if targets[i] = filepath.Clean(strings.TrimLeft(from, ".")); config.IsLocalSource(from) {
			targets[i] = ModuleDir(tree, dir, from)
		}
	}
	return targets
}

func (u unread) mayLoad(dirs []string) bool {
	return slices.ContainsFunc(u.targets, func(target string) bool {
		if !strings.Contains(target, config.AnyText) {
			return slices.Contains(dirs, target)
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta(target), regexp.QuoteMeta(config.AnyText), ".*")
		matcher, err := regexp.Compile("^" + pattern + "$")
		return err != nil || slices.ContainsFunc(dirs, matcher.MatchString)
	})
}

// unread returns all that could not be read. A buffer changes it without changing the layout, so buffers are read anew.
func (l *Layout) unread(tree *source.Tree) []unread {
	buffered := slices.Clone(l.buffered)
	for _, path := range tree.Buffers() {
		buffered = append(buffered, l.DirsLoading(path)...)
	}
	var all []unread
	fresh := l.read(tree, buffered)
	for _, info := range fresh {
		if info != nil {
			all = append(all, info.unread...)
		}
	}
	for dir, info := range l.dirs {
		if len(info.unread) > 0 {
			if _, replaced := fresh[dir]; !replaced {
				all = append(all, info.unread...)
			}
		}
	}
	return all
}

// CallerGaps returns what could not be read, and may hide a caller or a deployment of the module in dir.
func (l *Layout) CallerGaps(tree *source.Tree, dir string) []gap.Gap {
	var loaders []string
	reach(dir, func(d string) []string { return l.callers[d] }, map[string]bool{}, func(d string) { loaders = append(loaders, d) })
	var gaps []gap.Gap
	for _, u := range l.unread(tree) {
		if u.mayLoad(loaders) {
			gaps = append(gaps, u.gap)
		}
	}
	return gap.Sorted(gaps)
}
