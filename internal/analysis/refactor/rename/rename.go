package rename

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// renamer is one rename.
type renamer struct {
	*project.Project
	old, next Symbol
	// homes are the modules that declare the symbol: several if they link to one file.
	homes    []*config.Module
	roots    []*project.Root
	proposal *refactor.Proposal
}

// Propose renames a symbol of a module.
func Propose(p *project.Project, module *config.Module, old Symbol, name string) (*refactor.Proposal, error) {
	r := &renamer{Project: p, old: old, next: old, proposal: &refactor.Proposal{Draft: refactor.NewDraft(p.Tree)}}
	r.next.Name = name
	if err := refactor.RequireWhole(p.Tree, module); err != nil {
		return nil, err
	}
	switch {
	case !old.declaredIn(module):
		return nil, refactor.Refuse("%s is not declared in %s", old, p.Tree.Rel(module.Dir))
	case !hclsyntax.ValidIdentifier(name):
		return nil, refactor.Refuse("%q is not a valid name: a name starts with a letter or _, and holds only letters, digits, _ and -", name)
	case name == old.Name:
		return r.proposal, nil
	}
	r.findHomes(module)
	for _, step := range []func() error{r.checkName, r.rewriteMentions, r.extendHistory} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	for i := 0; !old.Local && i < len(r.homes); i++ {
		r.proposal.Announced = append(r.proposal.Announced,
			refactor.Announced{Action: plan.Move, Module: r.homes[i].Dir, From: address.Address{old.Step}, Address: address.Address{r.next.Step}})
	}
	return r.proposal, nil
}

func (r *renamer) findHomes(module *config.Module) {
	var file *source.File
	if r.old.Local {
		file = module.Locals[r.old.Name].Range.File
	} else {
		file = module.Decl(r.old.Step).Range.File
	}
	r.homes = []*config.Module{module}
	for _, dir := range r.Layout.DirsLoading(file.Target) {
		if other := r.Module(dir); !r.isHome(other) && r.old.declaredIn(other) {
			r.homes = append(r.homes, other)
		}
	}
	for _, root := range r.RootsReading(file.Path) {
		r.roots = append(r.roots, r.Load(root))
	}
}

func (r *renamer) isHome(module *config.Module) bool {
	return slices.ContainsFunc(r.homes, func(home *config.Module) bool { return home.Dir == module.Dir })
}

func (r *renamer) checkName() error {
	for _, home := range r.homes {
		if r.next.declaredIn(home) {
			return refactor.Refuse("the name is taken: %s is already declared in the module %s", r.next, address.Quote(r.Tree.Rel(home.Dir)))
		}
	}
	return nil
}

// users returns the homes and every module that calls one, directly or not.
func (r *renamer) users() []*config.Module {
	users := slices.Clone(r.homes)
	for _, root := range r.roots {
		for node := range root.Top.All() {
			for above := node.Parent; above != nil && r.isHome(node.Module); above = above.Parent {
				if !slices.ContainsFunc(users, func(m *config.Module) bool { return m.Dir == above.Module.Dir }) {
					users = append(users, above.Module)
				}
			}
		}
	}
	return users
}

// mentions returns all places that name something of the homes.
func (r *renamer) mentions() ([]Mention, error) {
	f := &finder{Project: r.Project}
	testers := r.users()
	for _, module := range testers {
		if !r.isHome(module) && !r.old.hasObjects() {
			continue
		}
		if err := refactor.RequireWhole(r.Tree, module); err != nil {
			return nil, err
		}
		// Each dialect hides files that the other loads.
		files := slices.Concat(r.Loader.Load(r.Tree, module.Dir, false).Files, r.Loader.Load(r.Tree, module.Dir, true).Files)
		for i, file := range files {
			if !slices.ContainsFunc(files[:i], func(other *config.File) bool { return other.Source.Path == file.Source.Path }) {
				f.inFile(module, file)
			}
		}
	}
	// The tests of a module further up may run a home without calling it.
	for dir := filepath.Dir(r.homes[0].Dir); source.Within(r.Tree.Root(), dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if !slices.ContainsFunc(testers, func(m *config.Module) bool { return m.Dir == dir }) {
			testers = append(testers, r.Module(dir))
		}
	}
	for _, module := range testers {
		if err := f.inTests(module, r.old.Name); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(f.found, func(m Mention) bool { return !r.isHome(m.Module) }), nil
}

// rewriteMentions changes the name everywhere but in moved blocks, which tell of the past.
func (r *renamer) rewriteMentions() error {
	mentions, err := r.mentions()
	if err != nil {
		return err
	}
	inStrings := map[source.Range]int{}
	for _, m := range mentions {
		switch {
		case m.block != nil && m.block.Type == "removed" && m.Symbol == r.next:
			return refactor.Refuse("the name is taken: the removed block at %s names %s", r.Tree.Where(m.block.Header), r.next)
		case m.Symbol != r.old || (m.block != nil && m.block.Type == "moved"):
		case m.inString:
			inStrings[m.Range]++
		default:
			r.proposal.Draft.Replace(m.Range, r.next.Name)
		}
	}
	for at, count := range inStrings {
		if err := r.rewriteStrings(at, count); err != nil {
			return err
		}
	}
	return nil
}

// rewriteStrings changes references inside strings, if their text occurs just as often as they do.
func (r *renamer) rewriteStrings(at source.Range, count int) error {
	text := at.Text()
	var ends []int
	for _, match := range regexp.MustCompile(`[\pL\pN_.-]+`).FindAllStringIndex(text, -1) {
		dotted := "." + text[match[0]:match[1]] + "."
		i := strings.Index(dotted, "."+r.old.String()+".")
		if i >= 0 && (r.old.Mode != address.Managed || !strings.HasSuffix(dotted[:i], ".data")) {
			ends = append(ends, at.Start+match[0]+i+len(r.old.String()))
		}
	}
	if len(ends) != count {
		return refactor.Refuse("the strings at %s refer to %s in a way that cannot be rewritten", r.Tree.Where(at), r.old)
	}
	for _, end := range ends {
		r.proposal.Draft.Replace(at.File.Range(end-len(r.old.Name), end), r.next.Name)
	}
	return nil
}
