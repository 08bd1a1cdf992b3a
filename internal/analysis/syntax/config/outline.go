package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Outline is what it takes to find the roots of a workspace. It costs a small part of a parse.
type Outline struct {
	// Manages is set if there are resources or module calls.
	Manages    bool
	HasBackend bool
	// LocalSources are the sources of the calls of local modules.
	LocalSources []string
	Variables    []string
	// Unread are the files in which a call may have been lost.
	Unread []Unread
}

// remoteSource matches the literal source of a module that is not local, in a formatted block.
var remoteSource = regexp.MustCompile(`^source *= *"\w[^"$]*"`)

// ReadOutline returns the outline of the module in dir. It looks again only at files that it has not seen.
func ReadOutline(tree *source.Tree, dir string, openTofu bool) Outline {
	var outline Outline
	for _, src := range Files(tree, dir, openTofu) {
		part := source.Summary(src, outlineOfFile)
		if part == nil {
			whole := Outline{}
			whole.add(new(Loader).Load(tree, dir, openTofu))
			return whole
		}
		outline.Manages, outline.HasBackend = outline.Manages || part.Manages, outline.HasBackend || part.HasBackend
		outline.LocalSources = append(outline.LocalSources, part.LocalSources...)
		outline.Variables = append(outline.Variables, part.Variables...)
		outline.Unread = append(outline.Unread, part.Unread...)
	}
	return outline
}

// outlineOfFile returns nil if the file's calls cannot be told without the module's other files.
func outlineOfFile(src *source.File) *Outline {
	outline, file := &Outline{}, &File{Source: src, Body: &Block{}}
	if strings.HasSuffix(src.Path, ".json") || unreadable(src) != nil {
		file = ParseFile(src)
	} else {
		file.parseNative(nil, outline.skim)
	}
	if IsOverride(src.Path) && strings.Contains(src.Text, "source") || !outline.add(newModule("", []*File{file})) {
		return nil
	}
	return outline
}

// add adds what a module declares, and reports whether the source of each call is known.
func (o *Outline) add(module *Module) (complete bool) {
	o.HasBackend, complete = module.Backend() != nil, true
	o.Variables = slices.AppendSeq(o.Variables, maps.Keys(module.Variables))
	for _, file := range module.Files {
		if len(file.Problems) > 0 {
			o.Unread = append(o.Unread, UnreadOf(file))
		}
	}
	for _, decl := range module.Decls {
		o.Manages = o.Manages || decl.Step.Mode == address.Managed || decl.Step.Mode == address.Module
		if decl.Step.Mode != address.Module || decl.Attr("source") == nil {
			continue
		}
		from, known := module.SourceOf(decl)
		if complete = complete && known; IsLocalSource(from) {
			o.LocalSources = append(o.LocalSources, from)
		}
	}
	return complete
}

// skim takes what it can from the text of an item, and reports whether the item must be parsed.
func (o *Outline) skim(text string) bool {
	switch {
	case strings.Contains(text[1:], `module "`):
		// A block that is not closed, or a conflict marker, may have swallowed a call.
		o.Manages = o.Manages || strings.HasPrefix(text, "resource")
		return true
	case strings.HasPrefix(text, "resource"):
		o.Manages = true
	case strings.HasPrefix(text, "variable"):
		o.Variables = append(o.Variables, header(text).Labels...)
	case strings.HasPrefix(text, "terraform"):
		return strings.Contains(text, "backend") || strings.Contains(text, "cloud")
	case strings.HasPrefix(text, "module"):
		o.Manages = true
		at := strings.Index(text, "\n  source ")
		return at < 0 || strings.Contains(text, `"./`) || strings.Contains(text, `"../`) || !remoteSource.MatchString(text[at+3:])
	}
	return false
}

// IsLocalSource reports whether a module source is a path.
func IsLocalSource(from string) bool {
	from = strings.ReplaceAll(from, `\`, "/") + "/"
	return strings.HasPrefix(from, "./") || strings.HasPrefix(from, "../")
}

// SourceOf returns the source of a module call. It may be built from locals and variables' defaults.
func (m *Module) SourceOf(call *Decl) (string, bool) {
	budget := 100
	return m.staticString(call.Attr("source"), &budget)
}

func (m *Module) staticString(attr *Attr, budget *int) (string, bool) {
	if *budget--; attr == nil || *budget < 0 {
		return "", false
	}
	switch e := attr.Expr.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return m.staticString(&Attr{Expr: e.Wrapped}, budget)
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range e.Parts {
			piece, ok := m.staticString(&Attr{Expr: part}, budget)
			if !ok {
				return "", false
			}
			text.WriteString(piece)
		}
		return text.String(), true
	case *hclsyntax.ScopeTraversalExpr:
		switch name := address.NameAt(e.Traversal, 1); {
		case len(e.Traversal) != 2:
		case e.Traversal.RootName() == "local":
			return m.staticString(m.Locals[name], budget)
		case e.Traversal.RootName() == "var":
			return m.Variables[name].Attr("default").ConstantString()
		}
	}
	return attr.ConstantString()
}
