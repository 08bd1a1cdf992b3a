// Package revision gives the files of a commit, as the apply of that commit saw them.
package revision

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gitrepo"
)

// Revision is a commit, with the files that git does not track laid beside it.
type Revision struct {
	*gitrepo.Revision
	Tree *source.Tree

	// Derived holds what higher layers have computed from the revision, for as long as it lives.
	Derived sync.Map
}

// New returns a commit as a revision of the workspace on this disk.
func New(commit *gitrepo.Revision, disk *source.Tree) *Revision {
	return &Revision{Revision: commit, Tree: source.NewTree(disk.Root(), revisionStore{commit, disk})}
}

// Matches reports whether the revision has a root, whose modules are in dirs, just as it was read.
func (r *Revision) Matches(current *source.Tree, dirs []string, reads *source.Reads) bool {
	store := revisionStore{commit: r.Revision}
	for _, file := range reads.Files() {
		if file.Err == nil && !r.Holds(file.Target, file.Text) && !store.untracked(file.Target) {
			return false
		}
	}
	// Files that have been deleted since.
	for _, dir := range dirs {
		now, _ := current.Dir(dir)
		before, _ := r.Store().ReadDir(dir)
		for _, entry := range before {
			if (config.IsConfig(entry.Name) || config.IsVarFile(entry.Name)) && !slices.Contains(now, entry) {
				return false
			}
		}
	}
	return true
}

// revisionStore reads a commit. What people keep out of git, it takes from the disk:
// installed modules, submodules and var files with secrets.
type revisionStore struct {
	commit *gitrepo.Revision
	disk   *source.Tree
}

func (s revisionStore) untracked(path string) bool {
	if s.commit.Has(path) {
		return false
	}
	if !config.IsConfig(filepath.Base(path)) || isInstalled(path) {
		return true
	}
	_, err := s.commit.Store().ReadDir(filepath.Dir(path))
	return errors.Is(err, gitrepo.ErrNotTracked)
}

func isInstalled(path string) bool {
	return strings.Contains(filepath.ToSlash(path)+"/", "/.terraform/")
}

func (s revisionStore) ReadDir(path string) ([]source.Entry, error) {
	entries, err := s.commit.Store().ReadDir(path)
	if errors.Is(err, gitrepo.ErrNotTracked) || (err != nil && isInstalled(path)) {
		return s.disk.Dir(path)
	}
	onDisk, _ := s.disk.Dir(path)
	entries = slices.Clone(entries)
	for _, entry := range onDisk {
		if (entry.Name == ".terraform" || config.IsVarFile(entry.Name)) && !s.commit.Has(filepath.Join(path, entry.Name)) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b source.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

func (s revisionStore) ReadFile(path string) (string, error) {
	if file := s.disk.File(path); s.untracked(path) || (file.Err == nil && s.commit.Holds(path, file.Text)) {
		return file.Text, file.Err
	}
	return s.commit.Store().ReadFile(path)
}

func (s revisionStore) ReadLink(path string) (string, error) {
	if !s.commit.Has(path) {
		return s.disk.Resolve(path), nil
	}
	return s.commit.Store().ReadLink(path)
}
