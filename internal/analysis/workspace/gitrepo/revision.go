package gitrepo

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Revision is one commit under one name. Asking for both again gives the same pointer,
// and all names of a commit have the same Store.
type Revision struct {
	// Label names the revision in messages, as in "HEAD (1a2b3c4)".
	Label  string
	Commit string

	store *store
}

// Store returns the commit's files, at the paths that they have in the work tree.
func (r *Revision) Store() source.Store { return r.store }

// Repo returns the repository of the commit.
func (r *Revision) Repo() *Repo { return r.store.repo }

// Kind returns what the commit has at path, without following a link.
func (r *Revision) Kind(path string) (source.Kind, error) {
	found, err := r.store.find(path)
	if errors.Is(err, errBelowLink) {
		found, err = r.store.follow(path)
	}
	return found.kind, err
}

// Hash returns git's name for what is at path, or "".
func (r *Revision) Hash(path string) string {
	found, _ := r.store.follow(path)
	return found.hash
}

// Files returns the paths of the commit's files whose names match.
func (r *Revision) Files(match func(name string) bool) []string {
	index, err := r.store.index()
	if err != nil {
		return nil
	}
	var paths []string
	for dir, entries := range index.dirs {
		for _, e := range entries {
			if e.kind != source.Directory && match(e.name) {
				paths = append(paths, index.absolute(r.store.repo, dir+"/"+e.name))
			}
		}
	}
	return paths
}

// Submodules returns the commit's submodules.
func (r *Revision) Submodules() []Submodule {
	index, err := r.store.index()
	if err != nil {
		return nil
	}
	return index.submodules
}

// Has reports whether the commit has a file or directory at path.
func (r *Revision) Has(path string) bool {
	_, err := r.store.follow(path)
	return err == nil
}

// Holds reports whether the file at path has this text, or would once checked out
// with CRLF line ends. It compares hashes, and does not read the file.
func (r *Revision) Holds(path, text string) bool {
	found, err := r.store.follow(path)
	if err != nil || found.kind != source.Regular {
		return false
	}
	return hashesTo(text, found.hash) || strings.Contains(text, "\r\n") && hashesTo(strings.ReplaceAll(text, "\r\n", "\n"), found.hash)
}

func hashesTo(text, want string) bool {
	sum := sha1.New()
	if len(want) == 2*sha256.Size {
		sum = sha256.New()
	}
	_, _ = fmt.Fprintf(sum, "blob %d\x00%s", len(text), text) // a hash never fails
	return hex.EncodeToString(sum.Sum(nil)) == want
}
