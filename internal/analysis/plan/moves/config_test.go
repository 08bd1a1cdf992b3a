package moves_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/moves"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// block is a resource, a module call or the root module of a model configuration.
type block struct {
	step   address.Step
	repeat address.KeyKind
	keys   []address.Key
	body   []*block
	// unknown marks an unknown count, and absent a module that is not installed.
	unknown, absent bool
}

func (b *block) child(step address.Step) *block {
	for _, child := range b.body {
		if child.step == step.Block() {
			return child
		}
	}
	return nil
}

func (b *block) find(a address.Address) (*block, address.Answer) {
	for _, step := range a {
		if b.absent {
			return nil, address.Maybe
		}
		if b = b.child(step); b == nil {
			return nil, address.No
		}
	}
	return b, address.Yes
}

func (b *block) Block(static address.Address) (address.KeyKind, address.Answer) {
	found, answer := b.find(static)
	if found == nil {
		return address.NoKey, answer
	}
	return found.repeat, answer
}

func (b *block) Keys(a address.Address) ([]address.Key, bool) {
	found, answer := b.find(a)
	if found == nil {
		return nil, answer == address.No
	}
	return found.keys, !found.unknown
}

// instances returns the addresses of all resource and module instances under b.
func (b *block) instances(at address.Address) (all []address.Address) {
	for _, child := range b.body {
		for _, key := range child.keys {
			instance := at.Join(child.step.WithKey(key))
			all = append(append(all, instance), child.instances(instance)...)
		}
	}
	return all
}

func (b *block) objects() []address.Address {
	return slices.DeleteFunc(b.instances(nil), address.Address.IsModule)
}

// modules returns the static addresses of b and of the modules under it.
func (b *block) modules(at address.Address) []address.Address {
	all := []address.Address{at}
	for _, child := range b.body {
		if child.step.Mode == address.Module {
			all = append(all, child.modules(at.Join(child.step))...)
		}
	}
	return all
}

// files returns the configuration as text, with a directory for each module call.
func (b *block) files(statements []moves.Statement) map[string]string {
	files := map[string]string{}
	for _, path := range b.modules(nil) {
		var text strings.Builder
		module, _ := b.find(path)
		for _, child := range module.body {
			text.WriteString(child.text())
		}
		for _, s := range statements {
			if s.Module.Equal(path) {
				fmt.Fprintf(&text, "moved {\n  from = %s\n  to = %s\n}\n", s.From, s.To)
			}
		}
		dir := ""
		for _, step := range path {
			dir += step.Name + "/"
		}
		files[dir+"main.tf"] = text.String()
	}
	return files
}

func (b *block) text() string {
	repeat := ""
	switch b.repeat {
	case address.IntKey:
		repeat = fmt.Sprintf("  count = %d\n", len(b.keys))
	case address.StringKey:
		repeat = "  for_each = {"
		for _, key := range b.keys {
			repeat += address.Quote(key.Name) + " = 0, "
		}
		repeat += "}\n"
	default:
	}
	if b.step.Mode == address.Module {
		return fmt.Sprintf("module %q {\n  source = \"./%s\"\n%s}\n", b.step.Name, b.step.Name, repeat)
	}
	return fmt.Sprintf("resource %q %q {\n%s}\n", b.step.Type, b.step.Name, repeat)
}
