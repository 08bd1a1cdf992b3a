package eval

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// Awaits names what holds a data source back until the apply whenever it has a pending change.
// It is "" for one that is always read during the plan.
func (i *Instance) Awaits() string {
	if awaited := i.dependency(); awaited != "" {
		return awaited
	}
	if i.argumentMarks()&(term.FromResource|term.Deferred) != 0 {
		return "a resource that its arguments come from"
	}
	return ""
}

// provided returns the marks of the attributes that the provider gives an instance.
func (i *Instance) provided() term.Mark {
	if i.Decl.Step.Mode == address.Managed {
		return term.Computed | term.FromResource
	}
	if i.marks == 0 {
		i.marks = term.Computed // in case the arguments lead back here
		arguments := i.argumentMarks()
		i.marks |= arguments & term.Unread
		if arguments&(term.FromResource|term.Deferred|term.Impure) != 0 || i.dependency() != "" {
			i.marks |= term.Deferred
		}
	}
	return i.marks
}

func (i *Instance) argumentMarks() (marks term.Mark) {
	for _, value := range i.Arguments() {
		marks |= value.Origin().Marks
	}
	return marks
}

// dependency returns a resource or module call that a data source waits for even if its arguments are known, or "".
func (i *Instance) dependency() string {
	// With a condition, Terraform also waits for what the block depends on by way of other values.
	lifecycle := i.Decl.Block.Block("lifecycle")
	search := &dependencySearch{indirect: lifecycle.Block("precondition") != nil || lifecycle.Block("postcondition") != nil}
	i.Decl.Walk(search.in(i.Scope, false))
	for call := i.Scope.Call; call != nil; call = call.Scope.Call {
		search.follow(call.Scope, call.Decl.Attr("depends_on"))
	}
	return search.found
}

// dependencySearch looks for the first block with instances among what some expressions depend on.
type dependencySearch struct {
	indirect bool
	followed map[*config.Attr]bool
	found    string
}

func (s *dependencySearch) follow(scope *Scope, attr *config.Attr) {
	if attr == nil || s.followed[attr] {
		return
	}
	if s.followed == nil {
		s.followed = map[*config.Attr]bool{}
	}
	s.followed[attr] = true
	attr.Walk(s.in(scope, true))
}

func (s *dependencySearch) in(scope *Scope, followed bool) func(config.Site) bool {
	return func(site config.Site) bool {
		traversal, isReference := site.Reference()
		if !isReference || s.found != "" || !site.IsEvaluated() {
			return s.found == ""
		}
		indirect := followed || s.indirect || site.Attr.Name == "depends_on"
		step, _, _ := site.Target()
		switch root, name, decl := traversal.RootName(), address.NameAt(traversal, 1), scope.Module.Decl(step); {
		case indirect && root == "local":
			s.follow(scope, scope.Module.Locals[name])
		case indirect && root == "var" && scope.Call != nil:
			s.follow(scope.Call.Scope, scope.Call.Decl.Attr(name))
		case decl == nil:
		case (step.Mode == address.Managed || (indirect && step.Mode == address.Module)) && len(scope.Group(decl).Instances) > 0:
			s.found = scope.Address().Join(step.Block()).String()
		}
		return s.found == ""
	}
}
