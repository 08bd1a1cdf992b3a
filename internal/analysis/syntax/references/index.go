// Package references is the index of who refers to what: in a module of either dialect and either syntax,
// and in its tests and mocks.
package references

import (
	"iter"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// Index holds the references of one module. It reads a block when it is first asked for, so that
// a keystroke pays only for the blocks that a rule looks at. It is safe for concurrent use, and its results must not be changed.
type Index struct {
	module   *config.Module
	found    sync.Map // *config.Block or *config.Attr → []Reference
	declared func() map[Symbol][]Declaration
}

// Of returns the index of a module.
func Of(module *config.Module) *Index {
	return config.Derive(module, func(module *config.Module) *Index {
		return &Index{module: module, declared: sync.OnceValue(func() map[Symbol][]Declaration { return declaredIn(module) })}
	})
}

func declaredIn(module *config.Module) map[Symbol][]Declaration {
	declared := map[Symbol][]Declaration{}
	for _, file := range module.Files {
		if config.IsOverride(file.Source.Path) {
			continue
		}
		for _, block := range file.Body.Blocks {
			for _, declaration := range Declarations(block) {
				declared[declaration.Symbol] = append(declared[declaration.Symbol], declaration)
			}
		}
	}
	return declared
}

// Declared returns the declarations of each symbol, without overrides. More than one is an error in the module.
func (x *Index) Declared() map[Symbol][]Declaration { return x.declared() }

// Declares reports whether the module declares a symbol.
func (x *Index) Declares(symbol Symbol) bool { return len(x.declared()[symbol]) > 0 }

// In returns the references in a top-level block of any file, in source order.
func In(block *config.Block) []Reference { return collect(block.Walk) }

func collect(walk func(func(config.Site) bool)) []Reference {
	var found []Reference
	walk(func(site config.Site) bool {
		if ref, ok := At(site); ok {
			ref.Site = site.Keep()
			found = append(found, ref)
		}
		return true
	})
	return slices.Clip(found)
}

func (x *Index) once(key any, compute func() []Reference) []Reference {
	found, known := x.found.Load(key)
	if !known {
		found, _ = x.found.LoadOrStore(key, compute())
	}
	return found.([]Reference)
}

// In returns the references in a top-level block of the module, as written or with its overrides. A nil block has none.
func (x *Index) In(block *config.Block) []Reference {
	if block == nil {
		return nil
	}
	return x.once(block, func() []Reference { return In(block) })
}

// InAttr returns the references in an argument or a local of the module. A nil argument has none.
func (x *Index) InAttr(attr *config.Attr) []Reference {
	if attr == nil {
		return nil
	}
	return x.once(attr, func() []Reference {
		if config.MayHaveRole(attr.Name) {
			// The role depends on the blocks around the argument.
			if found := slices.DeleteFunc(slices.Clone(x.In(x.module.BlockAt(attr.Range))), func(ref Reference) bool { return ref.Attr != attr }); len(found) > 0 {
				return found
			}
		}
		return collect(attr.Walk)
	})
}

// Within returns the references in a part of an argument.
func (x *Index) Within(attr *config.Attr, part hclsyntax.Expression) []Reference {
	return slices.DeleteFunc(slices.Clone(x.InAttr(attr)), func(ref Reference) bool { return !slices.Contains(ref.Path, part) })
}

// All yields the references of every file as written, overridden ones too.
func (x *Index) All() iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		for _, file := range x.module.Files {
			for _, block := range file.Body.Blocks {
				for _, ref := range x.In(block) {
					if !yield(ref) {
						return
					}
				}
			}
		}
	}
}

// Definition returns the references in the local or the block that a reference names.
func (x *Index) Definition(ref Reference) []Reference {
	if ref.Symbol.Kind == Local {
		return x.InAttr(x.module.Locals[ref.Symbol.Name])
	}
	if decl := x.module.Decl(ref.Symbol.Step); ref.Symbol.Kind == Block && decl != nil {
		return x.In(decl.Block)
	}
	return nil
}

// Through yields some references, and those in the definitions of the ones that follow accepts, however far that leads.
func (x *Index) Through(start []Reference, follow func(Reference) bool) iter.Seq[Reference] {
	return Reach(start, func(ref Reference) []Reference {
		if !follow(ref) {
			return nil
		}
		return x.Definition(ref)
	})
}

// Reach yields some references, and then all that next leads to from those, each once. Definition is the usual next.
func Reach(start []Reference, next func(Reference) []Reference) iter.Seq[Reference] {
	type place struct {
		attr *config.Attr
		node hclsyntax.Expression
	}
	return func(yield func(Reference) bool) {
		seen := map[place]bool{}
		for queue := [][]Reference{start}; len(queue) > 0; queue = queue[1:] {
			for _, ref := range queue[0] {
				if at := (place{ref.Attr, ref.Node()}); !seen[at] {
					if seen[at] = true; !yield(ref) {
						return
					}
					queue = append(queue, next(ref))
				}
			}
		}
	}
}
