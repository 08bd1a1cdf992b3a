package source_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/testtool"
)

// newTree returns a tree on disk, and a function that makes a name absolute.
func newTree(t *testing.T, files, links map[string]string) (*source.Tree, func(string) string) {
	t.Helper()
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, name) }
	testtool.WriteFiles(t, root, files)
	for name, target := range links {
		if err := os.Symlink(target, at(name)); err != nil {
			t.Fatal(err)
		}
	}
	return source.NewTree(root, source.Disk{}), at
}

func checkText(t *testing.T, tree *source.Tree, path, want string) {
	t.Helper()
	if file := tree.File(path); file.Text != want || file.Err != nil {
		t.Errorf("%s: got %q, %v, want %q", tree.Rel(path), file.Text, file.Err, want)
	}
}

func TestLinks(t *testing.T) {
	tree, at := newTree(t, map[string]string{"d/e/a": "deep", "d/b": "beside", "b": "top"}, map[string]string{
		"file": "d/e/a", "dir": "d/e", "chain": "dir/a", "up": "dir/../b", "d/e/back": "../b",
		"loop": "pool", "pool": "loop", "self": "self/x", "dangling": "absent",
	})
	for name, want := range map[string]string{"file": "deep", "dir/a": "deep", "chain": "deep", "up": "beside", "dir/back": "beside"} {
		checkText(t, tree, at(name), want)
	}
	if file := tree.File(at("chain")); file.Path != at("chain") || file.Target != at("d/e/a") || file != tree.File(at("chain")) {
		t.Errorf("got path %s and target %s, or two pointers", file.Path, file.Target)
	}
	for name, missing := range map[string]bool{"loop": false, "self": false, "loop/a": false, "dangling": true, "d": false} {
		if file := tree.File(at(name)); file.Err == nil || file.Missing() != missing {
			t.Errorf("%s: got %v", name, file.Err)
		}
	}
	if kind, ok := tree.Kind(at("dir")); kind != source.Directory || !ok {
		t.Errorf("a link to a directory: got %v, %v", kind, ok)
	}
}

func TestBuffers(t *testing.T) {
	saved, at := newTree(t, map[string]string{"b": "saved"}, map[string]string{"link": "b"})
	edited := saved.WithBuffer(at("link"), "edited").WithBuffer(at("a"), "new")
	checkText(t, edited, at("b"), "edited")
	checkText(t, saved, at("b"), "saved")
	checkText(t, edited.WithoutBuffer(at("b")), at("link"), "saved")
	if got, err := edited.Dir(at(".")); err != nil || !slices.Equal(got, []source.Entry{{Name: "a"}, {Name: "b"}, {Name: "link", Kind: source.Link}}) {
		t.Errorf("got entries %v, %v", got, err)
	}
	if changed, sameStore := edited.ChangedBuffers(saved); len(changed) != 2 || !sameStore {
		t.Errorf("got changes %v, %v", changed, sameStore)
	}
	if err := saved.WithBuffer(at("b"), strings.Repeat("x", source.MaxFileSize+1)).File(at("b")).Err; !errors.Is(err, source.ErrTooLarge) {
		t.Errorf("a huge buffer: got %v", err)
	}
}

func TestRereadAndReads(t *testing.T) {
	tree, at := newTree(t, map[string]string{"d/a": "old", "d2/a": "old"}, map[string]string{"link": "d"})
	view, reads := tree.Recording()
	checkText(t, view, at("link/a"), "old")
	checkText(t, tree, at("d2/a"), "old")
	if _, exists := view.Kind(at("d/new")); exists {
		t.Error("d/new exists")
	}
	if !reads.HoldIn(tree.Reread([]string{at(".")})) || !reads.HoldIn(tree.WithBuffer(at("d2/a"), "x")) {
		t.Error("reads fail though nothing that they saw changed")
	}
	if reads.HoldIn(tree.WithBuffer(at("d/a"), "x")) || reads.HoldIn(tree.WithBuffer(at("d/new"), "")) {
		t.Error("reads hold though a buffer changed what they saw")
	}
	if !slices.Equal(reads.Dirs(), []string{at("d"), at("link")}) {
		t.Errorf("got directories %q", reads.Dirs())
	}

	testtool.WriteFiles(t, at("."), map[string]string{"d/a": "new", "d2/a": "new"})
	next := tree.Reread([]string{at("d")})
	checkText(t, tree, at("d/a"), "old")
	checkText(t, next, at("link/a"), "new")
	checkText(t, next, at("d2/a"), "old")
	if reads.HoldIn(next) {
		t.Error("reads hold after the file changed")
	}
}

func TestReadsNoticeAnotherError(t *testing.T) {
	tree, at := newTree(t, nil, nil)
	view, reads := tree.Recording()
	if !view.File(at("a")).Missing() || reads.HoldIn(tree.WithBuffer(at("a"), strings.Repeat("x", source.MaxFileSize+1))) {
		t.Error("a missing file passes for one that is too large")
	}
}
