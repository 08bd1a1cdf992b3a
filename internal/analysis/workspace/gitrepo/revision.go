package gitrepo

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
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
