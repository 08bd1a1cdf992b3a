package eval

import (
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// workingDir is path.cwd. It stays a symbol, since it differs from machine to machine.
var workingDir = term.NewSymbol("path.cwd")

// NormalPath returns a file's path relative to the workspace, so that spellings of one path are equal.
// A path that starts with ~ or an unknown part, or is absolute and leads elsewhere, is only tidied.
func (d *Deployment) NormalPath(name *term.Term) *term.Term {
	return name.MapBranches(func(name *term.Term) *term.Term {
		if name.Kind == term.Error || (!name.IsString() && name.Known()) {
			return name
		}
		var unknown term.StandIns
		text := unknown.Text(term.Concat(relativePieces(name)...))
		if hidesParent(text) {
			return name
		}
		tidy := path.Clean(text)
		switch first, _ := utf8.DecodeRuneInString(tidy); {
		case filepath.IsAbs(tidy) && source.Within(d.Tree.Root(), filepath.Clean(tidy)):
			tidy = d.Tree.Rel(filepath.Clean(tidy))
		case first != '/' && !filepath.IsAbs(tidy) && !term.IsStandIn(first) && !strings.HasPrefix(text, "~"):
			tidy = path.Join(d.Tree.Rel(d.Dir), tidy)
		}
		if strings.HasPrefix(tidy, "~") && !strings.HasPrefix(text, "~") {
			tidy = "./" + tidy
		}
		return unknown.Term(tidy).From(name.Origin())
	})
}

// hidesParent reports whether .. would cancel an unknown part, which may be any number of directories.
func hidesParent(text string) bool {
	known := func(r rune) bool { return !term.IsStandIn(r) }
	unknownParts := func(s string) int { return len(strings.Join(strings.FieldsFunc(s, known), "")) }
	return strings.Contains(text, "..") && unknownParts(path.Clean(text)) < unknownParts(text)
}

// IsRooted reports whether a path provably means the same file in every working directory.
func IsRooted(name *term.Term) bool {
	first := name.Pieces()[0]
	return first.Equal(workingDir) || first.IsCall("abspath") || first.IsCall("pathexpand") ||
		strings.HasPrefix(name.Prefix(), "/") || strings.HasPrefix(name.Prefix(), "~")
}

// HasFile reports whether there is a file at a NormalPath. That is known only inside the workspace.
func (d *Deployment) HasFile(normal *term.Term) (exists, known bool) {
	name, known := normal.AsString()
	if !known || !filepath.IsLocal(name) || strings.HasPrefix(name, "~") {
		return false, false
	}
	exists, err := workspaceFiles{d}.Exists(filepath.Join(d.Tree.Root(), name))
	return exists, err == nil
}

// relativePieces drops what only makes a path absolute: path.cwd, abspath and pathexpand.
func relativePieces(name *term.Term) []*term.Term {
	pieces := name.Pieces()
	switch first := pieces[0]; {
	case first.Equal(workingDir):
		pieces[0] = term.String(".")
	case (first.IsCall("abspath") || first.IsCall("pathexpand")) && len(first.Args) == 1:
		return append(relativePieces(first.Part(0)), pieces[1:]...)
	}
	return pieces
}
