package plan

import "github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"

// Renames returns a function that gives the present address of an instance or block of the prior: where the moved
// blocks take it, or else its successor's, if it was renamed without one.
func (p *Plan) Renames() func(address.Address) address.Address {
	renamed := map[string]address.Address{}
	for _, placement := range p.Matched() {
		now := placement.At
		if placement.Successor != nil {
			now = placement.To
		}
		if block := placement.Address.Static(); !now.Static().Equal(block) && Declares(p.Deployment, block) == address.No {
			renamed[block.String()] = now.Static()
		}
		renamed[placement.Address.String()] = now
	}
	return func(old address.Address) address.Address {
		if now, found := renamed[old.String()]; found {
			return now
		}
		now := p.Moves.Follow(old)
		if key := old.Last().Key; key.Kind == address.NoKey {
			// It names a block, to which the move that count implies does not apply.
			return now.WithKey(key)
		}
		return now
	}
}
