package plan

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// maxRounds bounds the depth to which one renamed block can hide another.
const maxRounds = 12

// matcher pairs the lost objects of a baseline with the instances that are new.
type matcher struct {
	baseline *Baseline
	now      Present
	fates    []*Fate
	// occupants are the objects that stay with an instance or call, or that have been given to it.
	occupants map[*eval.Instance][]Object
	// opaque holds the blocks and calls of which any instance may have an object.
	opaque map[string]bool
	// heirs maps the addresses of matched objects and calls, after the moves, to their new ones.
	heirs map[string]address.Address
	// weakest is the least evidence that a match rests on so far. Later matches may rest on that one.
	weakest Evidence

	// These hold for one round.
	summaries map[*eval.Instance]summary
	repeats   map[*eval.Group]map[uint64]int
	conflicts map[[2]string]conflict
}

// loss is a lost object, or a module instance that held some and is gone.
type loss struct {
	Object
	at address.Address
	// fate is nil for a module instance whose objects are listed one by one.
	fate *Fate
}

func newMatcher(b *Baseline, now Present, fates []*Fate) *matcher {
	m := &matcher{
		baseline: b, now: now, fates: fates,
		occupants: map[*eval.Instance][]Object{}, opaque: map[string]bool{}, heirs: map[string]address.Address{},
	}
	for _, fate := range fates {
		if fate.Lost {
			continue
		}
		holder := Holder(now.Deployment, fate.At)
		m.occupy(holder, fate.Object)
		if holder == nil || fate.At.IsModule() {
			m.opaque[fate.At.Static().String()] = m.opaque[fate.At.Static().String()] || !fate.At.Known() || (holder != nil && holder.Child() != nil)
		}
	}
	return m
}

func (m *matcher) occupy(instance *eval.Instance, object Object) {
	for ; instance != nil; instance = instance.Scope.Call {
		m.occupants[instance] = append(m.occupants[instance], object)
	}
}

// findHeirs matches in rounds: once a parent is matched, the children that refer to it compare.
func (m *matcher) findHeirs() {
	sure := []func([]loss, []*eval.Instance){m.byIdentity, m.byCall, m.byKey, m.bySameBlock}
	likely := []func([]loss, []*eval.Instance){m.byLikeCall, m.byArguments, m.byName}
	for round := 0; round < maxRounds && len(m.open()) > 0; round++ {
		m.evaluate()
		if !m.apply(sure) && !m.apply(likely) {
			m.noteRekeyed(m.losses(), m.vacancies())
			return
		}
	}
}

func (m *matcher) apply(passes []func([]loss, []*eval.Instance)) (progress bool) {
	before := len(m.heirs)
	for _, pass := range passes {
		vacant := m.vacancies()
		if len(vacant) == 0 {
			break
		}
		pass(m.losses(), vacant)
		m.inherit()
	}
	return len(m.heirs) > before
}

// evaluate evaluates the old side anew, with each matched object known by its new address.
func (m *matcher) evaluate() {
	m.summaries, m.repeats, m.conflicts = map[*eval.Instance]summary{}, map[*eval.Group]map[uint64]int{}, map[[2]string]conflict{}
	options := eval.Options{Rename: func(at address.Address) address.Address { return m.relocate(m.now.Moves.Follow(at)) }}
	var olds []*eval.Deployment
	if m.baseline.State == nil {
		olds = append(olds, m.baseline.Evaluate(options))
	} else {
		for _, old := range m.now.Committed() {
			olds = append(olds, old.Config.Evaluate(m.now.Spec, options))
		}
	}
	for _, fate := range m.fates {
		for _, old := range olds {
			holder := Holder(old, fate.Address)
			if holder != nil && len(holder.Address()) == len(fate.Address) {
				fate.Instance = holder
				break
			} else if holder != nil {
				fate.hiddenBy = holder
			}
		}
	}
}

// relocate returns the address that the matches so far give to what is at an address.
func (m *matcher) relocate(at address.Address) address.Address {
	for n := len(at); n > 0 && len(m.heirs) > 0; n-- {
		if heir, ok := m.heirs[at[:n].String()]; ok {
			return heir.Join(at[n:]...)
		}
	}
	return at
}

// open returns the lost objects that have no heir yet.
func (m *matcher) open() []*Fate {
	return slices.DeleteFunc(slices.Clone(m.fates), func(f *Fate) bool { return !f.Lost || f.Heir != nil })
}

func (m *matcher) losses() []loss {
	var losses []loss
	seen := map[string]bool{}
	for _, fate := range m.open() {
		for n := 1; n < len(fate.At); n++ {
			at := fate.At[:n:n]
			if name := at.String(); !seen[name] {
				seen[name] = true
				call := Object{Address: at, Instance: fate.callAt(n), Stored: fate.Stored}
				if (call.Instance != nil || call.Stored != nil) && isGone(m.now.Deployment, call, m.relocate(at)) {
					losses = append(losses, loss{Object: call, at: at})
				}
			}
		}
		losses = append(losses, loss{fate.Object, fate.At, fate})
	}
	return losses
}

// callAt returns the old module call that the first n steps of At stand for, or nil.
func (f *Fate) callAt(n int) *eval.Instance {
	if f.Instance != nil {
		return f.ancestor(len(f.At) - n)
	}
	if f.hiddenBy != nil && len(f.At) == len(f.Address) && n <= len(f.hiddenBy.Address()) {
		return Object{Instance: f.hiddenBy}.ancestor(len(f.hiddenBy.Address()) - n)
	}
	return nil
}

// vacancies returns the resource instances and module calls that may have no object.
func (m *matcher) vacancies() []*eval.Instance {
	var vacant []*eval.Instance
	var visit func(*eval.Scope)
	visit = func(scope *eval.Scope) {
		if scope == nil || scope.Module.Broken || m.wasBroken(scope.Module.Dir) {
			return
		}
		for _, decl := range scope.Module.Decls {
			if (decl.Step.Mode != address.Managed && decl.Step.Mode != address.Module) || (len(m.opaque) > 0 && m.opaque[scope.Node.Path.Join(decl.Step).String()]) {
				continue
			}
			for _, instance := range scope.Group(decl).Instances {
				if held := m.occupants[instance]; len(held) == 0 || !held[0].Guard().Equal(instance.Guard) {
					vacant = append(vacant, instance)
				}
				visit(instance.Child())
			}
		}
	}
	visit(m.now.Scope)
	return vacant
}

func (m *matcher) wasBroken(dir string) bool {
	if m.baseline.Config != nil {
		for _, module := range m.baseline.Config.Modules {
			if module.Broken && module.Dir == dir {
				return true
			}
		}
	}
	return false
}

// isFree reports whether an instance can take an object: it exists with it, and holds nothing else then.
func (m *matcher) isFree(heir *eval.Instance, object Object) bool {
	return !exclusive(object.Guard(), heir.Guard) && !slices.ContainsFunc(m.occupants[heir], func(held Object) bool { return !held.standsBeside(object) })
}

// standsBeside reports whether two objects can have one heir: no state holds both, or one instance stands for both.
func (o Object) standsBeside(other Object) bool {
	return o.Excludes(other) || (o.Instance != nil && o.Instance == other.Instance)
}

func (m *matcher) match(l loss, heir *eval.Instance, evidence Evidence) {
	m.weakest = max(m.weakest, evidence)
	if m.weakest == ByLikeness {
		evidence = ByLikeness
	}
	to := heir.Address()
	if heir.Key == anyKey && l.at.Last().Key.Kind == address.NoKey {
		to = to.WithKey(address.Index(0))
	}
	m.heirs[l.at.String()] = to
	if l.fate != nil {
		l.fate.Heir, l.fate.To, l.fate.Evidence = heir, to, evidence
		m.occupy(heir, l.Object)
		m.linkCalls(l.fate)
	}
}

// linkCalls takes an object that has moved from one module instance to another as proof that the whole instance has.
func (m *matcher) linkCalls(fate *Fate) {
	from, to := fate.MovedCall()
	// The object's own block may have been renamed as well.
	sameModule := fate.Instance == nil || fate.Instance.Scope.Module.Dir == fate.Heir.Scope.Module.Dir
	if len(from) == len(fate.At) && len(from) > 1 && len(to) > 1 && sameModule && Holder(m.now.Deployment, from.Parent()) == nil {
		from, to = from.Parent(), to.Parent()
	}
	if len(from) < len(fate.At) && m.heirs[from.String()] == nil && m.conflict(from, to) != otherObjects {
		m.heirs[from.String()] = to
	}
}

// inherit gives each object of a matched module instance to the same block in the new one.
func (m *matcher) inherit() {
	for _, fate := range m.open() {
		to := m.relocate(fate.At)
		heir := Holder(m.now.Deployment, to)
		if heir == nil || to.Equal(fate.At) || isGone(m.now.Deployment, fate.Object, to) || m.compare(fate.Object, heir) == Different {
			continue
		}
		if heir.Address().IsModule() || !heir.Address().Known() || m.isFree(heir, fate.Object) {
			fate.Heir, fate.To, fate.Evidence = heir, to, max(ByBlock, m.weakest)
			m.occupy(heir, fate.Object)
		}
	}
}
