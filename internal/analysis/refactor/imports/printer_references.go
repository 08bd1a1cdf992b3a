package imports

import (
	"regexp"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/references"
)

// rootName matches the symbols of the root module that are their own expression.
var rootName = regexp.MustCompile(`^(var|local|data|terraform|path)\.[\w.-]+$`)

// reference prints a Symbol or a Ref.
func (p printer) reference(t *term.Term) string {
	if verbatim, ok := p.verbatims[t.Hash()]; ok {
		p.declare(verbatim.declaration)
		return t.Name
	}
	if instance, ok := t.Resolver().(*eval.Instance); ok {
		return p.instance(instance, t)
	}
	owner, owned := t.Owner().(*eval.Instance)
	if !owned {
		if rootName.MatchString(t.Name) && t.Equal(term.NewSymbol(t.Name)) {
			return t.Name
		}
		return p.unreachable(t)
	}
	attribute := t.Name[strings.LastIndexByte(t.Name, '.')+1:]
	// A provider's setting bears no attribute's name, and the root can ask for it just as a module does.
	for _, source := range catalog.SettingSources() {
		if owner.Decl.Step.Mode == address.Data && source.DataSource == owner.Decl.Step.Type && t.Equal(owner.Provider().Setting(source.Setting)) {
			return p.print(p.lookUp(owner.Provider(), source.Setting))
		}
	}
	p.noteParents(t)
	return p.instance(owner, t) + "." + attribute
}

func (p printer) unreachable(t *term.Term) string {
	switch {
	case strings.HasPrefix(t.Name, "instances of "):
		return p.fail("the %s are not known, because a count or for_each fails", t.Name)
	case t.Has(term.FromResource | term.Deferred):
		return p.fail("it rests on %s, which is unknown until apply", t)
	}
	return p.fail("it rests on %s, which the root module cannot read", t)
}

func (p printer) declare(declaration string) {
	if declaration != "" {
		p.declarations = append(p.declarations, declaration)
	}
}

// block prints the name of an instance's block, on behalf of t.
func (p printer) block(instance *eval.Instance, t *term.Term) string {
	if instance.Scope.Call != nil || instance.Decl.Step.Mode == address.Ephemeral {
		return p.unreachable(t)
	}
	if instance.Decl.Step.Mode == address.Managed {
		p.parents = append(p.parents, instance)
	}
	return instance.Decl.Step.String()
}

func (p printer) instance(instance *eval.Instance, t *term.Term) string {
	if instance.KeyTerm == nil {
		return p.block(instance, t)
	}
	return p.block(instance, t) + "[" + p.print(instance.KeyTerm) + "]"
}

// noteParents records the resources that must exist before t is known.
func (p printer) noteParents(t *term.Term) {
	t.Contains(func(part *term.Term) bool {
		switch owner, _ := part.Owner().(*eval.Instance); {
		case owner == nil:
		case owner.Decl.Step.Mode == address.Managed:
			p.parents = append(p.parents, owner)
		default:
			// A data source is read only once all that it refers to has been applied.
			for _, decl := range prerequisites(owner.Scope.Module, references.Of(owner.Scope.Module).In(owner.Decl.Block)) {
				if decl.Step.Mode == address.Managed {
					p.parents = append(p.parents, owner.Scope.Group(decl).Instances...)
				}
			}
		}
		return false
	})
}
