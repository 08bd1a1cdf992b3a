package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// ErrNotTracked says that a commit cannot tell what is at a path: it lies in
// a submodule, or outside the repository.
var ErrNotTracked = errors.New("in a submodule, or outside the repository")

var (
	errBelowLink = errors.New("below a symbolic link")
	errWrongKind = errors.New("another kind of file is there")
)

type entry struct {
	name, hash string
	kind       source.Kind
	submodule  bool
}

// index lists a commit. Its strings are all parts of git's one answer.
type index struct {
	// prefix is the path of Repo.dir in the repository.
	prefix     string
	dirs       map[string][]entry
	submodules []Submodule
}

type store struct {
	repo  *Repo
	index func() (*index, error)
	links func() *source.Tree
}

func newStore(repo *Repo, commit string) *store {
	s := &store{repo: repo, index: sync.OnceValues(func() (*index, error) { return readIndex(repo, commit) })}
	s.links = sync.OnceValue(func() *source.Tree { return source.NewTree(repo.dir, s) })
	return s
}

func readIndex(repo *Repo, commit string) (*index, error) {
	prefix, err := repo.git("rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	listing, err := repo.git("ls-tree", "-r", "-t", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	dirs, found := map[string][]entry{}, &index{prefix: prefix}
	for record := range strings.SplitSeq(listing, "\x00") {
		if about, name, ok := strings.Cut(record, "\t"); ok {
			dir, base := path.Split(name)
			dir = strings.TrimSuffix(dir, "/")
			e := newEntry(base, about)
			if dirs[dir] = append(dirs[dir], e); e.submodule {
				found.submodules = append(found.submodules, Submodule{found.absolute(repo, name), e.hash, repo})
			}
		}
	}
	// Git sorts a directory as if its name ended in a slash.
	for _, entries := range dirs {
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	}
	found.dirs = dirs
	return found, nil
}

// absolute returns the path in the work tree of a name in the repository.
func (i *index) absolute(repo *Repo, name string) string {
	return filepath.Join(repo.dir, strings.Repeat("../", strings.Count(i.prefix, "/")), filepath.FromSlash(name))
}

// newEntry reads "MODE TYPE HASH".
func newEntry(name, about string) entry {
	e := entry{name: name, hash: about[strings.LastIndexByte(about, ' ')+1:]}
	switch mode, _, _ := strings.Cut(about, " "); mode {
	case "040000":
		e.kind = source.Directory
	case "120000":
		e.kind = source.Link
	case "160000":
		e.kind, e.submodule = source.Directory, true
	}
	return e
}

// located is an entry, with those below it.
type located struct {
	entry
	children []entry
}

// find returns what is at a path, without following links.
func (s *store) find(absolute string) (located, error) {
	index, err := s.index()
	if err != nil {
		return located{}, err
	}
	rel, err := filepath.Rel(s.repo.dir, absolute)
	name := path.Join(index.prefix, filepath.ToSlash(rel))
	if err != nil || name == ".." || strings.HasPrefix(name, "../") {
		return located{}, ErrNotTracked
	}
	at := located{entry{kind: source.Directory}, index.dirs[""]}
	if name == "." {
		return at, nil
	}
	end := -1
	for part := range strings.SplitSeq(name, "/") {
		if at.kind == source.Link {
			return located{}, errBelowLink
		}
		i, ok := slices.BinarySearchFunc(at.children, part, func(e entry, name string) int { return strings.Compare(e.name, name) })
		if !ok {
			return located{}, fs.ErrNotExist
		}
		end += 1 + len(part)
		if at = (located{at.children[i], index.dirs[name[:end]]}); at.submodule {
			return located{}, ErrNotTracked
		}
	}
	return at, nil
}

// follow is find through links.
func (s *store) follow(absolute string) (located, error) {
	found, err := s.find(absolute)
	if found.kind == source.Link || errors.Is(err, errBelowLink) {
		return s.find(s.links().Resolve(absolute))
	}
	return found, err
}

// lookUp returns an entry of the given kind, or an error that names the path.
func (s *store) lookUp(absolute string, kind source.Kind) (located, error) {
	found, err := s.find(absolute)
	if err == nil && found.kind != kind {
		err = errWrongKind
	}
	if err != nil {
		return located{}, fmt.Errorf("%s: %w", source.Rel(s.repo.dir, absolute), err)
	}
	return found, nil
}

// ReadDir implements source.Store. Like ReadFile it takes a path whose links are resolved.
func (s *store) ReadDir(absolute string) ([]source.Entry, error) {
	found, err := s.lookUp(absolute, source.Directory)
	if err != nil {
		return nil, err
	}
	entries := make([]source.Entry, len(found.children))
	for i, child := range found.children {
		entries[i] = source.Entry{Name: child.name, Kind: child.kind}
	}
	return entries, nil
}

// ReadFile implements source.Store.
func (s *store) ReadFile(absolute string) (string, error) { return s.read(absolute, source.Regular) }

// ReadLink implements source.Store.
func (s *store) ReadLink(absolute string) (string, error) {
	target, err := s.read(absolute, source.Link)
	return filepath.FromSlash(target), err
}

func (s *store) read(absolute string, kind source.Kind) (string, error) {
	found, err := s.lookUp(absolute, kind)
	if err != nil {
		return "", err
	}
	return s.repo.blobs.read(found.hash)
}
