package eval

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// errUnreadable makes a file function's result unknown. A file that we cannot
// see may well be there when Terraform runs.
var errUnreadable = errors.New("the file is not in the workspace")

// maxGlobDirs bounds the directories that one fileset looks into.
const maxGlobDirs = 2000

// workspaceFiles lets functions read regular files inside the workspace, and nothing else.
type workspaceFiles struct{ d *Deployment }

func (w workspaceFiles) locate(name string) (string, error) {
	tree := w.d.Tree
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.d.Dir, filepath.FromSlash(name))
	}
	if name = w.d.beforeInit(filepath.Clean(name)); !source.Within(tree.Root(), name) {
		return "", errUnreadable
	}
	name = tree.Resolve(name)
	rel := "/" + tree.Rel(name) + "/"
	if !source.Within(tree.Root(), name) || strings.Contains(rel, "/~") || strings.Contains(rel, "/.git/") || strings.Contains(rel, ".tfstate") {
		return "", errUnreadable
	}
	return name, nil
}

func (w workspaceFiles) Read(name string) (string, error) {
	name, err := w.locate(name)
	if err != nil {
		return "", err
	}
	file := cmp.Or(w.d.options.Files, w.d.Tree).File(name)
	if file.Err != nil {
		return "", errUnreadable
	}
	return file.Text, nil
}

func (w workspaceFiles) Exists(name string) (bool, error) {
	name, err := w.locate(name)
	if err != nil {
		return false, err
	}
	kind, found := w.d.Tree.Kind(name)
	if found && kind != source.Regular {
		return false, errUnreadable
	}
	return found, nil
}

func (w workspaceFiles) Glob(dir, pattern string) ([]string, error) {
	base, rest := doublestar.SplitPattern(path.Clean(pattern))
	start, err := w.locate(path.Join(dir, base))
	if err != nil {
		return nil, err
	}
	var matches []string
	for queue, seen := []string{"."}, 0; len(queue) > 0; queue = queue[1:] {
		entries, err := w.d.Tree.List(filepath.Join(start, queue[0]))
		if seen++; err != nil || seen > maxGlobDirs {
			return nil, errUnreadable
		}
		for _, entry := range entries {
			name := path.Join(queue[0], entry.Name)
			switch matched, _ := doublestar.Match(rest, name); {
			case entry.Kind == source.Link && (matched || strings.Contains(rest, "/")):
				return nil, errUnreadable
			case entry.Kind == source.Regular && matched:
				matches = append(matches, path.Join(base, name))
			case entry.Kind == source.Directory && (strings.Contains(rest, "**") || strings.Count(name, "/") < strings.Count(rest, "/")):
				queue = append(queue, name)
			}
		}
	}
	return matches, nil
}
