package config

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
)

// Outline is what it takes to find the roots of a workspace. It costs a small part of a parse.
type Outline struct {
	// Manages is set if there are resources or module calls.
	Manages bool
	// Resources is set if there are resources.
	Resources  bool
	HasBackend bool
	// LocalSources are the sources of the calls of local modules.
	LocalSources []string
	Variables    []string
}

// remoteSource matches the literal source of a module that is not local, in a formatted block.
var remoteSource = regexp.MustCompile(`^source *= *"\w[^"$]*"`)

// ReadOutline returns the outline of the module in dir.
func ReadOutline(tree *source.Tree, dir string, openTofu bool) Outline {
	var outline Outline
	sources := Files(tree, dir, openTofu)
	files := make([]*File, len(sources))
	for i, src := range sources {
		if strings.HasSuffix(src.Path, ".json") || unreadable(src) != nil {
			files[i] = ParseFile(src)
			continue
		}
		files[i] = &File{Source: src, Body: &Block{}}
		files[i].parseNative(nil, outline.skim)
	}
	module := newModule(dir, files)
	outline.HasBackend = module.Backend() != nil
	for name := range module.Variables {
		outline.Variables = append(outline.Variables, name)
	}
	var whole *Module
	for _, decl := range module.Decls {
		outline.Manages = outline.Manages || decl.Step.Mode == address.Managed || decl.Step.Mode == address.Module
		outline.Resources = outline.Resources || decl.Step.Mode == address.Managed
		if decl.Step.Mode != address.Module {
			continue
		}
		from, ok := module.SourceOf(decl)
		if !ok {
			if whole == nil {
				whole = new(Loader).Load(tree, dir, openTofu)
			}
			from, _ = whole.SourceOf(decl)
		}
		if IsLocalSource(from) {
			outline.LocalSources = append(outline.LocalSources, from)
		}
	}
	return outline
}

// skim takes what it can from the text of an item, and reports whether the item must be parsed.
func (o *Outline) skim(text string) bool {
	switch {
	case strings.HasPrefix(text, "resource"):
		o.Manages, o.Resources = true, true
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
