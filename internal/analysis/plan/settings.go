package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// Setting is a difference from the prior's files that is no change of a resource, but that this plan or a later one acts on:
// in an output, a provider, a data source, a condition, a lifecycle, a dependency or a removed block.
type Setting struct {
	// Label names the block, as in module.a.output.id.
	Label string
	// Address is the instance, or what a removed block names. For other blocks it is their module instance.
	Address address.Address
	// Action says whether the block is new (Create), gone (Destroy) or differs (Update).
	Action Action
	Causes []Cause
	// Node and Block are the prior's, unless the block is new.
	Node  *eval.Node
	Block *config.Block
}

// Settings returns the settings that differ from those of the prior, in order. A state has none.
func (p *Plan) Settings(ctx context.Context) ([]Setting, error) {
	if p.Old() == nil || p.SameFiles() {
		return nil, nil
	}
	movedTo := p.Prior.movedTo
	if movedTo == nil {
		movedTo = p.Moves.Follow
	}
	before, after := settingsOf(p.Old(), movedTo), settingsOf(p.Deployment, func(at address.Address) address.Address { return at })
	var settings []Setting
	for label, old := range before {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if now, kept := after[label]; !kept {
			old.Action = Destroy
		} else if old.Causes = Compare(old.values(), now.values()); len(old.Causes) > 0 {
			old.Action = Update
		} else {
			continue
		}
		settings = append(settings, old.Setting)
	}
	for label, now := range after {
		if _, known := before[label]; !known {
			now.Action, now.Causes = Create, Compare(nil, now.values())
			settings = append(settings, now.Setting)
		}
	}
	slices.SortFunc(settings, func(a, b Setting) int { return strings.Compare(a.Label, b.Label) })
	return settings, nil
}

// settingValues is a block with the values that are compared.
type settingValues struct {
	Setting
	values func() map[string]*term.Term
}

func settingsOf(d *eval.Deployment, movedTo func(address.Address) address.Address) map[string]settingValues {
	all := map[string]settingValues{}
	add := func(s Setting, values func() map[string]*term.Term) { all[s.Label] = settingValues{s, values} }
	moduleAt := func(module address.Address) address.Address {
		if len(module) == 0 {
			return nil
		}
		return movedTo(module)
	}
	for scope := range d.Scopes() {
		for _, decl := range scope.Module.Decls {
			for _, instance := range scope.Group(decl).Instances {
				at := movedTo(instance.Address())
				add(Setting{Label: at.String(), Address: at, Node: scope.Node, Block: decl.Block}, func() map[string]*term.Term { return instanceSettings(instance) })
			}
		}
		at := moduleAt(scope.Address())
		for name, block := range namedBlocks(scope.Module) {
			label := strings.TrimPrefix(at.String()+"."+name, ".")
			add(Setting{Label: label, Address: at, Node: scope.Node, Block: block}, func() map[string]*term.Term { return blockSettings(scope, block) })
		}
	}
	for _, removal := range RemovalsOf(d) {
		// What it names is not declared, so only the calls above that can have moved.
		at := moduleAt(removal.From.Parent()).Join(removal.From.Last())
		add(Setting{Label: "the removed block of " + at.String(), Address: at, Node: d.Top, Block: removal.Block}, func() map[string]*term.Term {
			return map[string]*term.Term{"destroy": term.Bool(!removal.Forgets)}
		})
	}
	return all
}

// namedBlocks returns the blocks of a module that hold values and have no instances.
func namedBlocks(module *config.Module) map[string]*config.Block {
	blocks := map[string]*config.Block{}
	for name, block := range module.Outputs {
		blocks["output."+name] = block
	}
	for name, block := range module.Providers {
		blocks["provider."+name] = block
	}
	for name, block := range module.Variables {
		if block.Block("validation") != nil {
			blocks["var."+name] = &config.Block{Type: block.Type, Blocks: block.Blocks}
		}
	}
	if backend := module.Backend(); backend != nil {
		blocks["backend"] = backend
	}
	for _, file := range module.Files {
		for _, block := range file.Body.Blocks {
			if block.Type == "check" || block.Type == "action" {
				blocks[block.Type+"."+strings.Join(block.Labels, ".")] = block
			}
		}
	}
	return blocks
}

func blockSettings(scope *eval.Scope, block *config.Block) map[string]*term.Term {
	body := scope.Body(block)
	values := body.Arguments()
	values["count"], values["for_each"], values["depends_on"] = body.Arg("count"), body.Arg("for_each"), dependencies(scope, block, nil)
	return values
}

// instanceSettings returns all that is set on an instance, but for the arguments whose change a plan shows.
func instanceSettings(instance *eval.Instance) map[string]*term.Term {
	decl, values := instance.Decl, ArgumentsOf(&instance.Body)
	if decl.Step.Mode == address.Managed || (decl.Step.Mode == address.Module && instance.Child() == nil) {
		maps.DeleteFunc(values, func(path string, _ *term.Term) bool { return isPlanned(instance, Cause{Argument: path}) })
	} else {
		values["exists"] = instance.Guard
	}
	values["depends_on"] = dependencies(instance.Scope, decl.Block, instance)
	if decl.Step.Mode != address.Module {
		provider := instance.Provider()
		values["provider"] = term.NewTuple(term.String(provider.Ref), provider.Setting("account"), provider.Setting("region"))
	} else if passed := decl.Attr("providers"); passed != nil {
		values["providers"] = passedProviders(instance, passed)
	}
	for _, lifecycle := range instance.Nested("lifecycle") {
		for path, value := range ArgumentsOf(lifecycle) {
			values["lifecycle."+path] = value
		}
		if ignored := lifecycle.Block.Attr("ignore_changes"); ignored != nil {
			values["lifecycle.ignore_changes"] = term.String(strings.Join(strings.Fields(ignored.ExprRange().Text()), ""))
		}
		if triggers := values["lifecycle.replace_triggered_by"]; triggers != nil {
			values["lifecycle.replace_triggered_by"] = unordered(triggers)
		}
	}
	return values
}

func passedProviders(call *eval.Instance, passed *config.Attr) *term.Term {
	object, isObject := passed.Expr.(*hclsyntax.ObjectConsExpr)
	if !isObject {
		return term.Null
	}
	providers := map[string]*term.Term{}
	for _, item := range object.Items {
		name, _ := config.ProviderRef(item.KeyExpr)
		ref, key := config.ProviderRef(item.ValueExpr)
		if providers[name] = term.String(ref); key != nil {
			providers[name] = term.NewTuple(providers[name], call.Eval(key))
		}
	}
	return term.NewObject(providers)
}

// unordered returns the leaves of nested collections as a set, since a block triggers alike whatever its keys are.
func unordered(value *term.Term) *term.Term {
	return value.MapBranches(func(branch *term.Term) *term.Term {
		if !branch.IsSequence() && !branch.IsMapping() {
			return branch
		}
		var leaves []*term.Term
		for _, part := range branch.Args {
			if part = unordered(part); part.IsSequence() {
				leaves = append(leaves, part.Args...)
			} else {
				leaves = append(leaves, part)
			}
		}
		slices.SortFunc(leaves, func(a, b *term.Term) int { return cmp.Compare(a.Hash(), b.Hash()) })
		return term.NewTuple(leaves...)
	})
}

// dependencies returns the blocks that a depends_on names, other than self's. A dependency is always on the whole block.
func dependencies(scope *eval.Scope, block *config.Block, self *eval.Instance) *term.Term {
	attr := block.Attr("depends_on")
	if attr == nil {
		return term.Null
	}
	known := func(instance *eval.Instance) string { return instance.KnownAs().WithKey(address.Key{}).String() }
	var names []string
	elements, _ := hcl.ExprList(attr.Expr)
	for _, element := range elements {
		traversal, _ := hcl.AbsTraversalForExpr(element)
		if text, quoted := (&config.Attr{Expr: element.(hclsyntax.Expression)}).ConstantString(); quoted {
			traversal, _ = hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
		}
		if step, _, ok := address.LeadingStep(traversal); ok && scope.Module.Decl(step) != nil {
			for _, instance := range scope.Group(scope.Module.Decl(step)).Instances {
				if self == nil || known(instance) != known(self) {
					names = append(names, known(instance))
				}
			}
		}
	}
	if len(names) == 0 {
		return term.Null
	}
	var blocks []*term.Term
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		blocks = append(blocks, term.NewSymbol(name))
	}
	return term.NewTuple(blocks...)
}
