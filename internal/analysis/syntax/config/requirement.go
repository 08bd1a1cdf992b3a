package config

import (
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Requirement is what a module asks of a provider.
type Requirement struct {
	// Namespace and Type are the last two parts of the provider's source, in lower case.
	Namespace, Type string
	Versions        Versions
}

// Requirements returns the entries of required_providers by their local names.
func (m *Module) Requirements() map[string]Requirement {
	all := map[string]Requirement{}
	for _, settings := range m.Settings {
		for _, block := range settings.Blocks {
			if block.Type != "required_providers" {
				continue
			}
			for _, attr := range block.Attrs {
				if _, stated := all[attr.Name]; !stated || IsOverride(settings.Range.File.Path) {
					all[attr.Name] = requirement(attr)
				}
			}
		}
	}
	return all
}

// ImpliedRequirement is that of a local name which required_providers does not have.
func ImpliedRequirement(name string) Requirement {
	return Requirement{Namespace: "hashicorp", Type: name}
}

// requirement reads an entry key by key, since configuration_aliases is no constant.
func requirement(attr *Attr) Requirement {
	r := ImpliedRequirement(attr.Name)
	if text, ok := attr.ConstantString(); ok {
		r.Versions = ParseVersions(text)
	}
	pairs, _ := hcl.ExprMap(attr.Expr)
	for _, pair := range pairs {
		key := hcl.ExprAsKeyword(pair.Key)
		if key == "" {
			key = quotedKey(pair.Key)
		}
		switch text, ok := (&Attr{Expr: pair.Value.(hclsyntax.Expression)}).ConstantString(); {
		case ok && key == "version":
			r.Versions = ParseVersions(text)
		case ok && key == "source":
			namespace, name := path.Split(strings.ToLower(text))
			if r.Type = name; namespace != "" {
				r.Namespace = path.Base(namespace)
			}
		}
	}
	return r
}

func quotedKey(key hcl.Expression) string {
	if wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		key = wrapper.Wrapped
	}
	text, _ := (&Attr{Expr: key.(hclsyntax.Expression)}).ConstantString()
	return text
}
