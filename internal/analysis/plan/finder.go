package plan

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gap"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gitrepo"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/layout"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/revision"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/state"
)

// Options name the baseline outright.
type Options struct {
	// Base is a git revision.
	Base string
	// State belongs to the root in StateRoot.
	State      *state.State
	StateLabel string
	StateRoot  string
}

// Finder finds baselines as of one state of the disk. It is safe for concurrent use.
type Finder struct {
	Options Options

	revisions func() ([]*revision.Revision, []string)
	states    sync.Map // *source.File → parsedState
}

type parsedState struct {
	state *state.State
	err   error
}

// NewFinder returns a finder that asks git when it first has to. The disk has no buffers.
func NewFinder(repo *gitrepo.Repo, disk *source.Tree, options Options) *Finder {
	return &Finder{Options: options, revisions: sync.OnceValues(func() ([]*revision.Revision, []string) {
		commits, notes := candidates(repo, options.Base)
		revisions := make([]*revision.Revision, len(commits))
		for i, commit := range commits {
			revisions[i] = revision.New(commit, disk)
		}
		return revisions, notes
	})}
}

func candidates(repo *gitrepo.Repo, base string) ([]*gitrepo.Revision, []string) {
	if base == "" {
		return repo.Candidates()
	}
	commit, err := repo.Resolve(base)
	if err != nil {
		return nil, []string{"There is no baseline: " + err.Error() + "."}
	}
	return []*gitrepo.Revision{commit}, nil
}

// Revisions returns the commits that may have been applied last, and notes on any that are lacking.
func (f *Finder) Revisions() ([]*revision.Revision, []string) { return f.revisions() }

// Version is the same for finders that have the same revisions.
func (f *Finder) Version() string {
	revisions, _ := f.Revisions()
	var version strings.Builder
	for _, revision := range revisions {
		version.WriteString(revision.Label + revision.Commit)
	}
	return version.String()
}

// State returns the baseline of a deployment that has a state, or nil and perhaps a note.
func (f *Finder) State(d *eval.Deployment) (found *Prior, note string) {
	if f.Options.State != nil && f.Options.StateRoot == d.Root.Dir {
		return &Prior{Kind: State, Label: f.Options.StateLabel, State: f.Options.State}, ""
	}
	path := localStatePath(d)
	if f.Options.Base != "" || path == "" {
		return nil, ""
	}
	if _, exists := d.Tree.Kind(path); !exists {
		return nil, ""
	}
	label := d.Tree.Rel(path)
	sharing := slices.DeleteFunc(slices.Clone(d.Root.Deployments), func(other layout.Deployment) bool { return other.Workspace != d.Spec.Workspace })
	if len(sharing) > 1 {
		return nil, fmt.Sprintf("%s is not used: it may belong to any of %d deployments. Name one with --var-file.", label, len(sharing))
	}
	if d.Spec.Name != "" && d.Spec.Workspace == "default" && len(d.Root.Others) == 0 && !namesAFileTwice(d.Spec) && d.OverridesAutomaticFiles() {
		return nil, fmt.Sprintf("%s is not used for %s: it may have been applied with the automatic var files alone. Say which with --var-file.", label, d.Spec.Name)
	}
	parsed, err := f.parse(d.Tree.File(path))
	if errors.Is(err, source.ErrTooLarge) {
		return nil, fmt.Sprintf("%s is not used: %v. Pass it with --state.", label, err)
	} else if err != nil {
		return nil, fmt.Sprintf("%s is not used: %v.", label, err)
	}
	return &Prior{Kind: State, Label: label, State: parsed}, ""
}

// namesAFileTwice reports whether the user has named one of an environment's own var files, and so chosen it.
func namesAFileTwice(spec layout.Deployment) bool {
	for i, input := range spec.Inputs {
		if slices.Contains(spec.Inputs[:i], input) {
			return true
		}
	}
	return false
}

func (f *Finder) parse(file *source.File) (*state.State, error) {
	if file.Err != nil {
		return nil, file.Err
	}
	known, ok := f.states.Load(file)
	if !ok {
		parsed, err := state.Parse(file.Text)
		known, _ = f.states.LoadOrStore(file, parsedState{parsed, err})
	}
	return known.(parsedState).state, known.(parsedState).err
}

// localStatePath returns "" if the backend is remote: a local state is then a leftover.
func localStatePath(d *eval.Deployment) string {
	// Terragrunt runs a unit in a copy of its source, so a state in the source is not the unit's.
	if d.Spec.Unit != "" && filepath.Dir(d.Spec.Unit) != d.Root.Dir {
		return ""
	}
	return d.Root.StatePath(d.Spec.Workspace)
}

// Old is a root as one revision had it.
type Old struct {
	Revision *revision.Revision
	// Config is the current one if the root is unchanged.
	Config    *eval.Config
	Unchanged bool
	// Gaps are what could not be read of the root's modules.
	Gaps []gap.Gap
}

// Load returns the root in each revision that has it. Reads must hold all that its results rest on.
func (f *Finder) Load(current *eval.Config, reads *source.Reads, loader *config.Loader) []Old {
	revisions, _ := f.Revisions()
	var found []Old
	dirs := make([]string, len(current.Modules))
	for i, module := range current.Modules {
		dirs[i] = module.Dir
	}
	for _, revision := range revisions {
		if revision.Matches(current.Tree, dirs, reads) {
			found = append(found, Old{revision, current, true, nil})
		} else if old := eval.Load(revision.Tree, loader, current.Types, current.Root); len(old.Top.Module.Files) > 0 {
			found = append(found, Old{revision, old, false, revisionGaps(revision, old.Gaps())})
		}
	}
	return found
}

// revisionGaps returns those of an old root's gaps that are the revision's own.
func revisionGaps(revision *revision.Revision, gaps []gap.Gap) []gap.Gap {
	var own []gap.Gap
	for _, g := range gaps {
		if g.Kind == gap.Unreadable {
			own = append(own, gap.New(gap.UnreadableRevision, g.Path, "%s cannot be read as %s has it. Name what was applied last with --base or --state.", revision.Tree.Rel(g.Path), revision.Label))
		}
	}
	return own
}

// Prior returns the old root as the baseline of one of its deployments.
func (o Old) Prior(spec layout.Deployment) *Prior {
	return &Prior{Kind: Git, Label: o.Revision.Label, Unchanged: o.Unchanged, Config: o.Config, Gaps: o.Gaps, spec: spec, revision: o.Revision}
}

// AsItStands returns the baseline that takes a deployment's files as applied.
func AsItStands(d *eval.Deployment) *Prior {
	return &Prior{Kind: Files, Label: "the files as they stand", Unchanged: true, Config: d.Config, spec: d.Spec}
}
