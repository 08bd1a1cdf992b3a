package moves_test

import (
	"strconv"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/moves"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// The tables write terraform_data.x as x, module.a as @a, and ["k"] as ['k'].
var shorten = strings.NewReplacer("terraform_data.", "", "module.", "@", `"`, "'").Replace

func parse(text string) (a address.Address) {
	for part := range strings.SplitSeq(text, ".") {
		name, key, keyed := strings.Cut(strings.TrimSuffix(part, "]"), "[")
		step := address.Step{Type: "terraform_data", Name: name}
		if call, ok := strings.CutPrefix(name, "@"); ok {
			step = address.Call(call)
		}
		if index, err := strconv.Atoi(key); err == nil {
			step.Key = address.Index(index)
		} else if key == "*" {
			step.Key.Kind = address.UnknownKey
		} else if keyed {
			step.Key = address.Named(strings.Trim(key, "'"))
		}
		a = append(a, step)
	}
	return a
}

// parseScenario reads three lists. A block is declared as x, x#2 (count), x#? (unknown count),
// x=k,l (for_each) or @a! (not installed). A statement is x>y, or @a:x>y inside a module.
func parseScenario(state, config, statements string) scenario {
	s := scenario{config: &block{}}
	for text := range strings.FieldsSeq(state) {
		s.state = append(s.state, parse(text))
	}
	for text := range strings.FieldsSeq(config) {
		declare(s.config, text)
	}
	for text := range strings.FieldsSeq(statements) {
		var statement moves.Statement
		if module, rest, ok := strings.Cut(text, ":"); ok {
			statement.Module, text = parse(module), rest
		}
		from, to, _ := strings.Cut(text, ">")
		statement.From, statement.To = parse(from), parse(to)
		s.statements = append(s.statements, statement)
	}
	return s
}

func declare(b *block, text string) {
	text, absent := strings.CutSuffix(text, "!")
	text, count, counted := strings.Cut(text, "#")
	text, names, named := strings.Cut(text, "=")
	for _, step := range parse(text) {
		if b.child(step) == nil {
			b.body = append(b.body, &block{step: step, keys: []address.Key{{}}})
		}
		b = b.child(step)
	}
	b.absent = absent
	if counted {
		size, err := strconv.Atoi(count)
		b.repeat, b.keys, b.unknown = address.IntKey, nil, err != nil
		for i := range size {
			b.keys = append(b.keys, address.Index(i))
		}
	} else if named {
		b.repeat, b.keys = address.StringKey, nil
		for name := range strings.SplitSeq(names, ",") {
			b.keys = append(b.keys, address.Named(name))
		}
	}
}
