package moves

import "github.com/tfls-ext/tfls-ext/internal/analysis/address"

// impliedKey returns the key that the instance at an address gets without a moved block,
// because its block gained or lost count. Maybe means that it hangs on an unknown key.
func (p *Plan) impliedKey(instance address.Address) (address.Key, Answer) {
	key := instance.Last().Key
	if key.Kind == address.StringKey || key.Index > 0 {
		return key, No
	}
	repeat, declared := p.config.Block(instance.Static())
	next := address.Key{}
	switch {
	case declared != Yes:
		return key, No
	case repeat == address.IntKey && key.Kind == address.NoKey:
		next = address.Index(0)
	case repeat != address.NoKey || key.Kind == address.NoKey:
		return key, No
	}
	switch named := p.named(instance); {
	case named == Yes:
		return key, No
	case key == anyKey:
		return key, Maybe
	case named == Maybe:
		return next, Maybe
	}
	return next, Yes
}

// named reports whether a statement names the block of an instance, which turns its implicit move off.
func (p *Plan) named(instance address.Address) Answer {
	answer := No
	note := func(pattern address.Address) {
		if len(pattern) == len(instance) && answer != Yes {
			if found := covers(pattern.Parent(), instance); found != No {
				answer = found
			}
		}
	}
	block := instance.WithKey(anyKey)
	p.sources.around(block, func(m *move) { note(m.source) })
	p.targets.around(block, func(m *move) { note(m.target) })
	return answer
}

// start makes the implicit move of a resource, which no explicit move can come before.
func (p *Plan) start(object address.Address) Outcome {
	if object.IsModule() {
		return Outcome{Address: object}
	}
	key, moves := p.impliedKey(object)
	if key != object.Last().Key {
		object = object.WithKey(key)
	}
	return Outcome{Address: object, Unsure: moves == Maybe}
}

// impliedCalls returns the implicit moves of the module calls above an object, which only OpenTofu makes.
func (p *Plan) impliedCalls(object address.Address) (moves []*move, unsure bool) {
	if !p.openTofu {
		return nil, false
	}
	for i, step := range object {
		if step.Mode != address.Module {
			break
		}
		call := object[:i+1]
		key, answer := p.impliedKey(call)
		unsure = unsure || answer == Maybe
		if key != step.Key {
			to := call.WithKey(key)
			moves = append(moves, &move{Statement: Statement{From: call, To: to}, index: implied, source: call, target: to})
		}
	}
	return moves, unsure
}
