package rename

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/moves"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor/moved"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// record is a moved block, as one module instance sees it.
type record struct {
	node     *eval.Node
	block    *config.Block
	from, to address.Address
}

// extendHistory adds the moved block, and mends those that it would clash with.
func (r *renamer) extendHistory() error {
	if !r.old.hasObjects() {
		return nil
	}
	if r.old.Mode == address.Module {
		r.reinstall()
	}
	for _, home := range r.homes {
		if err := moved.RequireMoved(r.proposal, home); err != nil {
			return err
		}
		if pending, ok := r.pendingKey(home); ok {
			r.proposal.Draft.AddMoved(home, address.Address{r.old.WithKey(pending[0])}, address.Address{r.old.WithKey(pending[1])}, "")
		}
		r.proposal.Draft.AddMoved(home, address.Address{r.old.Step}, address.Address{r.next.Step}, "")
	}
	for _, root := range r.roots {
		var records []record
		for node := range root.Top.All() {
			for _, block := range node.Module.Moved {
				if from, to, ok := block.Move(); ok {
					records = append(records, record{node, block, from, to})
				}
			}
		}
		if err := r.reclaimName(records); err != nil {
			return err
		}
	}
	return r.mendCallers()
}

// pendingKey returns the old and the new key of an implicit move that a baseline has yet to make.
// A moved block that names the resource turns that move off.
func (r *renamer) pendingKey(home *config.Module) (keys [2]address.Key, ok bool) {
	for _, root := range r.roots {
		for _, d := range root.All() {
			plan := plan.SetOf(d.Deployment, nil)
			for _, b := range d.Priors() {
				for _, placement := range d.Placements(b) {
					i := r.depthOf(r.old, d.Top, placement.Address)
					if i < 0 || d.Top.Find(placement.Address[:i]).Module.Dir != home.Dir || placement.At.Equal(placement.Address) || !plan.Follow(placement.Address).Equal(placement.At) {
						continue
					}
					keys = [2]address.Key{placement.Address[i].Key, placement.At[i].Key}
					if keys[0] != keys[1] && !r.hasMove(home, keys) {
						return keys, true
					}
				}
			}
		}
	}
	return keys, false
}

func (r *renamer) hasMove(home *config.Module, keys [2]address.Key) bool {
	return slices.ContainsFunc(home.Moved, func(block *config.Block) bool {
		from, to, _ := block.Move()
		return from.Equal(address.Address{r.old.WithKey(keys[0])}) && to.Equal(address.Address{r.old.WithKey(keys[1])})
	})
}

// depthOf returns the position at which an address from a module names a symbol of a home, or -1.
func (r *renamer) depthOf(symbol Symbol, node *eval.Node, at address.Address) int {
	for i := 0; i < len(at) && node != nil; node, i = node.Child(at[i].Name), i+1 {
		if at[i].Block() == symbol.Step && r.isHome(node.Module) {
			return i
		}
	}
	return -1
}

// names reports whether an end of a moved block is the symbol itself, or one of its instances.
func (r *renamer) names(symbol Symbol, rec record, end address.Address) bool {
	return r.depthOf(symbol, rec.node, end) == len(end)-1
}

// reclaimName frees the new name where history holds it. After a -> b -> c, going back to b gives a -> c -> b.
func (r *renamer) reclaimName(records []record) error {
	var successor *address.Step
	for _, rec := range records {
		if !r.names(r.next, rec, rec.from) || r.names(r.next, rec, rec.to) {
			continue
		}
		if !rec.from.Parent().Equal(rec.to.Parent()) || !r.leadsToOld(records, rec) {
			return refactor.Refuse("the name is taken: the moved block at %s moves %s to %s. Choose another name, or delete that block once every state has applied it",
				r.Tree.Where(rec.block.Header), rec.from, rec.to)
		}
		if rec.block.JSON {
			return refactor.Refuse("the moved block at %s is in JSON, so it has to be changed by hand", r.Tree.Where(rec.block.Header))
		}
		step := rec.to.Last().Block()
		successor = &step
		if plan.IsWhole(rec.from, rec.to) || rec.from.Last().Key == rec.to.Last().Key {
			r.proposal.Draft.Delete(rec.block.Range)
		} else {
			r.proposal.Draft.Replace(rec.block.Attr("to").ExprRange(), rec.from.WithKey(rec.to.Last().Key).String())
		}
	}
	for _, rec := range records {
		if !r.names(r.next, rec, rec.to) || !plan.IsWhole(rec.from, rec.to) {
			continue
		}
		if successor == nil || rec.block.JSON {
			return refactor.Refuse("the name is taken: the moved block at %s moves %s to %s. Choose another name, or delete that block",
				r.Tree.Where(rec.block.Header), rec.from, rec.to)
		}
		r.proposal.Draft.Replace(rec.block.Attr("to").ExprRange(), rec.to.Parent().Join(*successor).String())
	}
	return nil
}

// leadsToOld reports whether the moves from one on end at the block that is being renamed.
func (r *renamer) leadsToOld(records []record, rec record) bool {
	for range records {
		if r.names(r.old, rec, rec.to) {
			return true
		}
		at := rec.node.Path.Join(rec.to.Static()...)
		next := slices.IndexFunc(records, func(other record) bool {
			return other.node.Path.Join(other.from.Static()...).Equal(at) && !other.from.Static().Equal(other.to.Static())
		})
		if next < 0 {
			break
		}
		rec = records[next]
	}
	return false
}

// mendCallers gives the new name to the moved blocks that name the old one and would become invalid.
func (r *renamer) mendCallers() error {
	changes, err := r.proposal.Draft.Changes()
	if err != nil {
		return err
	}
	scratch := r.With(changes)
	for _, root := range r.roots {
		before := root.All()
		for i, d := range scratch.Load(root.Root).All() {
			for _, problem := range d.Moves().Problems() {
				for _, j := range problem.Statements {
					r.mend(before[i].Moves(), d.Moves().Statements[j])
				}
			}
		}
	}
	return nil
}

func (r *renamer) mend(before *plan.Moves, broken moves.Statement) {
	for i, s := range before.Statements {
		if !s.Module.Equal(broken.Module) || !s.From.Equal(broken.From) || !s.To.Equal(broken.To) || before.Blocks[i].JSON {
			continue
		}
		for name, end := range map[string]address.Address{"from": s.From, "to": s.To} {
			if depth := r.depthOf(r.old, before.Nodes[i], end); depth >= 0 {
				end = slices.Clone(end)
				end[depth].Name = r.next.Name
				r.proposal.Draft.Replace(before.Blocks[i].Attr(name).ExprRange(), end.String())
			}
		}
	}
}
