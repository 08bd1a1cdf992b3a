package refactor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// trial is the proof for one deployment under one variant.
type trial struct {
	intent  Intent
	variant Variant
	// original has the baselines. Before knows each instance by its address after the edit, so that their attributes compare.
	original, before, after *project.Deployment
	relocate                func(address.Address) address.Address
}

func newTrial(before, after *project.Deployment, intent Intent, variant Variant) *trial {
	variant.Options.AnonymousData = true
	t := &trial{intent: intent, variant: variant, original: before, after: after.Vary(variant.Options)}
	t.relocate = func(at address.Address) address.Address { return at }
	if intent.Relocate != nil {
		plain := before.Fresh(variant.Options)
		t.relocate = func(at address.Address) address.Address { return intent.Relocate(plain, at) }
	}
	renaming := variant.Options
	renaming.Rename = t.relocate
	t.before = before.Vary(renaming)
	return t
}

func (t *trial) run() error {
	if err := t.compareScopes(t.before.Scope, t.after.Scope); err != nil {
		return err
	}
	if err := t.checkMoves(); err != nil {
		return err
	}
	if limits := t.after.PassedLimits(); len(limits) > 0 {
		return Refuse("the edit cannot be proved past a limit, at %s. %s", t.after.Tree.Where(limits[0].Range), limits[0].Message)
	}
	return nil
}

func (t *trial) refuse(format string, args ...any) error {
	return Refuse("%s", strings.TrimSpace(fmt.Sprintf("in %s, ", t.original.Label())+fmt.Sprintf(format, args...)+" "+t.variant.Label))
}

func (t *trial) compareScopes(before, after *eval.Scope) error {
	met := map[*eval.Instance]bool{}
	for _, decl := range before.Module.Decls {
		if decl.Step.Mode == address.Data || decl.Step.Mode == address.Ephemeral {
			continue
		}
		for _, old := range before.Group(decl).Instances {
			now := t.after.Instance(t.relocate(old.Address()))
			if t.intent.forgets(old) || (now == nil && t.intent.Drops != nil && t.intent.Drops(old)) {
				continue
			}
			if now == nil || met[now] {
				return t.refuse("the edit would drop %s", old.Address())
			}
			met[now] = true
			if err := t.compareInstances(old, now); err != nil {
				return err
			}
		}
	}
	if err := t.checkAdditions(before, after, met); err != nil {
		return err
	}
	if err := t.compareValues(after.Address(), moduleValues(before), moduleValues(after)); err != nil {
		return err
	}
	return t.checkFailures(after.Address(), failures(before), failures(after))
}

func (t *trial) checkAdditions(before, after *eval.Scope, met map[*eval.Instance]bool) error {
	invalidBefore := slices.ContainsFunc(before.Module.Decls, func(decl *config.Decl) bool { return before.Group(decl).Invalid })
	for _, decl := range after.Module.Decls {
		group := after.Group(decl)
		if group.Invalid && !invalidBefore {
			return t.refuse("the count or for_each of %s would fail", after.Address().Join(decl.Step))
		}
		for _, now := range group.Instances {
			isObject := decl.Step.Mode == address.Managed || decl.Step.Mode == address.Module
			if isObject && !met[now] && (t.intent.Adds == nil || !t.intent.Adds(now)) {
				return t.refuse("the edit would add %s", now.Address())
			}
		}
	}
	return nil
}

func (t *trial) compareInstances(old, now *eval.Instance) error {
	if !old.Guard.Equal(now.Guard) {
		return t.refuse("the edit would change when %s exists", old.Address())
	}
	if old.Child() != nil && now.Child() != nil {
		if err := t.compareScopes(old.Child(), now.Child()); err != nil {
			return err
		}
	}
	return t.compareValues(now.Address(), assumed(old), assumed(now))
}

// assumed returns an instance's arguments, given that it exists.
func assumed(instance *eval.Instance) map[string]*term.Term {
	arguments := instance.Arguments()
	for path, value := range arguments {
		if value.Kind != term.Cond || term.Implies(instance.Guard, value.Args[0]) || term.Implies(instance.Guard, term.Not(value.Args[0])) {
			arguments[path] = value.Assume(instance.Guard)
		}
	}
	if instance.Decl.Step.Mode == address.Managed {
		arguments["provider"] = term.NewTuple(instance.Provider().Setting("account"), instance.Provider().Setting("region"))
	}
	return arguments
}

// moduleValues returns what a module instance gives to the world besides resources.
func moduleValues(scope *eval.Scope) map[string]*term.Term {
	values := map[string]*term.Term{}
	for name := range scope.Module.Outputs {
		values["output."+name] = scope.Output(name)
	}
	for name, block := range scope.Module.Providers {
		for path, value := range scope.Body(block).Arguments() {
			values["provider."+name+"."+path] = value
		}
	}
	return values
}

func (t *trial) compareValues(owner address.Address, before, after map[string]*term.Term) error {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		old, now := before[path], after[path]
		if old != nil && now != nil && (sameValue(old, now) || sameValue(settled(old, term.True), settled(now, term.True))) {
			continue
		}
		name := strings.TrimPrefix(owner.String()+"."+path, ".")
		if now != nil && now.Kind == term.Error {
			return t.refuse("%s would fail (%s)", name, now.Name)
		}
		// What fails before the edit has no value to keep.
		if (old == nil || old.Kind != term.Error) && (t.intent.Alters == nil || !t.intent.Alters(owner, path)) {
			return t.refuse("the edit would change %s from %s to %s", name, orNull(old), orNull(now))
		}
	}
	return nil
}

// settled decides, in each branch of a conditional, the conditionals within it that test the same thing.
func settled(value, given *term.Term) *term.Term {
	switch {
	case value.Known():
		return value
	case value.Kind == term.Cond && term.Implies(given, value.Args[0]):
		return settled(value.Part(1), given)
	case value.Kind == term.Cond && term.Implies(given, term.Not(value.Args[0])):
		return settled(value.Part(2), given)
	case value.Kind == term.Cond:
		cond := value.Args[0]
		return term.If(cond, settled(value.Part(1), term.And(given, cond)), settled(value.Part(2), term.And(given, term.Not(cond))))
	}
	return value.MapArgs(func(arg *term.Term) *term.Term { return settled(arg, given) })
}

func orNull(value *term.Term) *term.Term {
	if value == nil {
		return term.Null
	}
	return value
}

// sameValue is stricter than equality: a plan also sees a tuple become a list, and a value become sensitive.
func sameValue(a, b *term.Term) bool {
	if !a.Equal(b) || a.Has(term.Sensitive) != b.Has(term.Sensitive) {
		return false
	}
	if a.IsSequence() || a.IsMapping() {
		return a.Kind == b.Kind && slices.EqualFunc(a.Args, b.Args, sameValue)
	}
	return true
}

// failures returns the expressions of a module instance that fail, among those whose value is not compared.
// They are keyed by what stays the same under a rename: the kind of place, and the argument.
func failures(scope *eval.Scope) map[string][]string {
	found := map[string][]string{}
	note := func(kind string, values map[string]*term.Term) {
		for path, value := range values {
			if value.Kind == term.Error {
				found[kind+" "+path] = append(found[kind+" "+path], value.Name)
			}
		}
	}
	for name := range scope.Module.Locals {
		note("a local", map[string]*term.Term{"value": scope.Local(name)})
	}
	for _, decl := range scope.Module.Decls {
		for _, instance := range scope.Group(decl).Instances {
			if decl.Step.Mode == address.Data || decl.Step.Mode == address.Ephemeral {
				note("a data source's", instance.Arguments())
			}
			note("a block's", map[string]*term.Term{"depends_on": instance.Arg("depends_on")})
			for _, lifecycle := range instance.Nested("lifecycle") {
				arguments := lifecycle.Arguments()
				delete(arguments, "ignore_changes")
				note("a lifecycle's", arguments)
			}
		}
	}
	for _, file := range scope.Module.Files {
		for _, block := range file.Body.Blocks {
			if block.Type == "check" || block.Type == "output" {
				note("a "+block.Type+" block's", scope.Body(block).Arguments())
			}
		}
	}
	for _, block := range scope.Module.Imports {
		bodies, _ := scope.Repetitions(block)
		for _, body := range bodies {
			note("an import's", map[string]*term.Term{"id": body.Arg("id")})
		}
	}
	return found
}

func (t *trial) checkFailures(module address.Address, before, after map[string][]string) error {
	for _, place := range slices.Sorted(maps.Keys(after)) {
		if len(after[place]) > len(before[place]) {
			return t.refuse("%s would fail%s (%s)", place, strings.TrimSuffix(" in "+module.String(), " in "), slices.Max(after[place]))
		}
	}
	return nil
}
