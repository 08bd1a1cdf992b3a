package gitrepo_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gitrepo"
	"github.com/tfls-ext/tfls-ext/internal/testtool"
)

func commit(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	testtool.WriteFiles(t, dir, files)
	testtool.Git(t, dir, "add", ".")
	testtool.Git(t, dir, "commit", "--allow-empty", "-m", "change")
	return testtool.Git(t, dir, "rev-parse", "--short=7", "HEAD")
}

func newRepo(t testing.TB, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	testtool.Git(t, dir, append([]string{"init"}, flags...)...)
	return dir
}

func clone(t *testing.T, from string, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	testtool.Git(t, dir, append([]string{"clone", "file://" + from, "."}, flags...)...)
	return dir
}

func head(t testing.TB, repo *gitrepo.Repo) *gitrepo.Revision {
	t.Helper()
	rev, err := repo.Resolve("HEAD")
	if err != nil {
		t.Fatal(err)
	}
	return rev
}

func TestCandidates(t *testing.T) {
	check := func(dir, wantNote string, want ...string) {
		t.Helper()
		found := gitrepo.Open(t.Context(), dir).Candidates()
		var got, notes []string
		for _, gap := range found.Gaps {
			notes = append(notes, gap.Message)
		}
		for _, rev := range found.Revisions {
			got = append(got, rev.Label)
		}
		if note := strings.Join(notes, ""); !slices.Equal(got, want) || !strings.Contains(note, wantNote) || (note == "") != (wantNote == "") {
			t.Errorf("got %q %q, want %q %q", got, notes, want, wantNote)
		}
	}
	origin := newRepo(t, "-b", "trunk")
	check(t.TempDir(), "")
	check(origin, "")
	first := commit(t, origin, nil)
	check(origin, "", "HEAD ("+first+")")

	work := clone(t, origin)
	check(work, "", "HEAD ("+first+")")
	second := commit(t, work, nil)
	check(work, "", "HEAD ("+second+")", "merge base with origin/trunk ("+first+")")
	testtool.Git(t, work, "remote", "set-head", "origin", "-d")
	testtool.Git(t, work, "remote", "rename", "origin", "up")
	testtool.Git(t, work, "update-ref", "refs/remotes/up/master", first)
	check(work, "", "HEAD ("+second+")", "merge base with up/master ("+first+")")

	testtool.Git(t, work, "switch", "-c", "topic")
	check(clone(t, work, "--depth=1", "--branch=topic", "--no-single-branch"), "", "HEAD ("+second+")")
	third := commit(t, work, nil)
	testtool.Git(t, work, "switch", "trunk")
	check(clone(t, work, "--depth=1", "--branch=topic"), "shallow", "HEAD ("+third+")")
	check(clone(t, work, "--depth=1", "--branch=topic", "--no-single-branch"), "shallow", "HEAD ("+third+")")

	t.Setenv("GIT_DIR", ".elsewhere")
	check(origin, "", "HEAD ("+first+")")
	t.Setenv("PATH", "")
	check(origin, "not installed")
	check(t.TempDir(), "")
}

func TestResolve(t *testing.T) {
	dir := newRepo(t)
	commit(t, dir, map[string]string{"a": ""})
	commit(t, dir, nil)
	for _, c := range []struct{ dir, rev, want string }{
		{dir, "nothing", "unknown revision"}, {dir, "--all", "not a revision"}, {dir, "HEAD:a", "unknown revision"},
		{dir, "^HEAD", "unknown revision"}, {t.TempDir(), "HEAD", "not in a git repository"}, {clone(t, dir, "--depth=1"), "HEAD~", "shallow"},
	} {
		if _, err := gitrepo.Open(t.Context(), c.dir).Resolve(c.rev); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.rev, err, c.want)
		}
	}
	repo := gitrepo.Open(t.Context(), dir)
	revs := repo.Candidates().Revisions
	named, err := repo.Resolve("main")
	if err != nil || revs[0] != head(t, repo) || named.Store() != revs[0].Store() {
		t.Errorf("one commit is not shared (%v)", err)
	}
}

func TestFilesOfARevision(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		top := newRepo(t, "--object-format="+format)
		dir := filepath.Join(top, "infra")
		at := func(name string) string { return filepath.Join(dir, name) }
		testtool.WriteFiles(t, dir, map[string]string{"a/é\t.tf": "x\ny\n", "a.tf": "", "../top": "top", "big": strings.Repeat("x", source.MaxFileSize+1)})
		if err := os.Symlink("a", at("link")); err != nil {
			t.Fatal(err)
		}
		commit(t, top, nil)
		testtool.Git(t, top, "update-index", "--add", "--cacheinfo", "160000,"+testtool.Git(t, top, "rev-parse", "HEAD")+",infra/sub")
		testtool.Git(t, top, "commit", "-m", "submodule")
		testtool.WriteFiles(t, dir, map[string]string{"a.tf": "edited", "new.tf": ""})

		rev := head(t, gitrepo.Open(t.Context(), dir))
		tree := source.NewTree(dir, rev.Store())
		var readers sync.WaitGroup
		for name, text := range map[string]string{"a.tf": "", "link/é\t.tf": "x\ny\n", "../top": "top"} {
			readers.Go(func() {
				if file := tree.File(at(name)); file.Err != nil || file.Text != text {
					t.Errorf("%s: got %q, %v", name, file.Text, file.Err)
				}
				if !rev.Has(at(name)) || !rev.Holds(at(name), text) || !rev.Holds(at(name), strings.ReplaceAll(text, "\n", "\r\n")) || rev.Holds(at(name), text+" ") {
					t.Errorf("%s: Has or Holds is wrong", name)
				}
			})
		}
		for name, want := range map[string]error{"big": source.ErrTooLarge, "new.tf": fs.ErrNotExist, "sub": gitrepo.ErrNotTracked, "sub/a/b": gitrepo.ErrNotTracked, "../../x": gitrepo.ErrNotTracked} {
			if err := tree.File(at(name)).Err; !errors.Is(err, want) || rev.Has(at(name)) != (name == "big") {
				t.Errorf("%s: got %v, want %v", name, err, want)
			}
		}
		readers.Wait()
		want := []source.Entry{{Name: "a", Kind: source.Directory}, {Name: "a.tf"}, {Name: "big"}, {Name: "link", Kind: source.Link}, {Name: "sub", Kind: source.Directory}}
		if got, err := tree.Dir(dir); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	}
}

func TestPartialCloneFetchesNothing(t *testing.T) {
	origin := newRepo(t)
	testtool.Git(t, origin, "config", "uploadpack.allowFilter", "true")
	commit(t, origin, map[string]string{"a": "old", "b": "kept"})
	commit(t, origin, map[string]string{"a": "new"})
	dir := clone(t, origin, "--filter=blob:none")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rev, err := gitrepo.Open(ctx, dir).Resolve("HEAD~")
	if err != nil {
		t.Fatal(err)
	}
	if text, err := rev.Store().ReadFile(filepath.Join(dir, "a")); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a blob that was not fetched: got %q, %v", text, err)
	}
	if text, err := rev.Store().ReadFile(filepath.Join(dir, "b")); text != "kept" {
		t.Errorf("the next blob: got %q, %v", text, err)
	}
}

func TestWatchDirsOfALinkedWorktree(t *testing.T) {
	main, err := filepath.EvalSymlinks(newRepo(t))
	if err != nil {
		t.Fatal(err)
	}
	commit(t, main, nil)
	linked := filepath.Join(t.TempDir(), "linked")
	testtool.Git(t, main, "worktree", "add", "-b", "team/topic", linked)
	got := gitrepo.Open(t.Context(), linked).WatchDirs()
	for _, want := range []string{".", "worktrees/linked", "refs/heads/team"} {
		if !slices.Contains(got, filepath.Join(main, ".git", want)) {
			t.Errorf("%s is not in %q", want, got)
		}
	}
}

func BenchmarkListRevision(b *testing.B) {
	dir, files := newRepo(b), map[string]string{}
	for i := range 22_000 {
		files[fmt.Sprintf("roots/%d/%d.tf", i/10, i)] = ""
	}
	commit(b, dir, files)
	for b.Loop() {
		if !head(b, gitrepo.Open(b.Context(), dir)).Holds(filepath.Join(dir, "roots/0/0.tf"), "") {
			b.Fatal("the file is missing")
		}
	}
}
