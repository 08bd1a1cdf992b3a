package eval

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/term"
)

// errUnreadable makes a file function's result unknown. A file that we cannot
// see may well be there when Terraform runs.
var errUnreadable = errors.New("the file is not in the workspace")

// workingDir is path.cwd. It stays a symbol, since it differs from machine to machine.
var workingDir = term.NewSymbol("path.cwd")

// maxGlobDirs bounds the directories that one fileset looks into.
const maxGlobDirs = 2000

// workspaceFiles lets functions read regular files inside the workspace, and nothing else.
type workspaceFiles struct{ d *Deployment }

func (w workspaceFiles) locate(name string) (string, error) {
	tree := w.d.Tree
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.d.Root.Dir, filepath.FromSlash(name))
	}
	if name = filepath.Clean(name); !source.Within(tree.Root(), name) {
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
		entries, err := w.d.Tree.Dir(filepath.Join(start, queue[0]))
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

// NormalPath returns a file's path relative to the workspace, so that spellings of one path
// are equal. A path that is absolute, or starts with an unknown part, is only tidied.
func (d *Deployment) NormalPath(name *term.Term) *term.Term {
	return name.MapBranches(func(name *term.Term) *term.Term {
		if !name.IsString() && name.Known() {
			return name
		}
		// Stand-ins for the unknown parts let path.Clean see the whole.
		const standIn = '\U000F0000'
		var text strings.Builder
		var unknown []*term.Term
		for _, piece := range relativePieces(name) {
			if known, ok := piece.AsString(); ok {
				text.WriteString(known)
			} else {
				text.WriteRune(standIn + rune(len(unknown)))
				unknown = append(unknown, piece)
			}
		}
		whole := text.String()
		if first := []rune(whole + ".")[0]; first < standIn && first != '/' && first != '~' {
			whole = d.Tree.Rel(d.Root.Dir) + "/" + whole
		}
		var parts []*term.Term
		for _, r := range path.Clean(whole) {
			if i := int(r - standIn); i >= 0 && i < len(unknown) {
				parts = append(parts, unknown[i])
			} else {
				parts = append(parts, term.String(string(r)))
			}
		}
		return term.Concat(parts...).From(name.Origin())
	})
}

// relativePieces drops what only makes a relative path absolute: path.cwd and abspath.
func relativePieces(name *term.Term) []*term.Term {
	pieces := name.Pieces()
	switch first := pieces[0]; {
	case first.Equal(workingDir):
		pieces[0] = term.String(".")
	case first.IsCall("abspath") && len(first.Args) == 1:
		return append(relativePieces(first.Part(0)), pieces[1:]...)
	}
	return pieces
}
