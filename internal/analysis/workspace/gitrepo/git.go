package gitrepo

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

var (
	errNoGit        = errors.New("git is not installed, or not on PATH")
	errNoRepository = errors.New("not in a git repository")
	errOwnership    = errors.New("git refuses the repository because another user owns it (see safe.directory in `git help config`)")
	// errNoAnswer is how plumbing says no: status 1.
	errNoAnswer = errors.New("git found nothing")
)

// command returns a git command that the repository's own settings cannot make run or fetch anything.
func (r *Repo) command(args ...string) *exec.Cmd {
	settings := []string{"--no-pager", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	// By default git maps whole packs, which in a monorepo is more memory than all of ours.
	settings = append(settings, "-c", "core.packedGitWindowSize=1m", "-c", "core.packedGitLimit=8m", "-c", "core.deltaBaseCacheLimit=8m")
	cmd := exec.CommandContext(r.ctx, "git", append(settings, args...)...)
	cmd.Dir = r.dir
	// Older versions ignore GIT_NO_LAZY_FETCH; an empty list of protocols stops those too.
	cmd.Env = append(inherited(r.dir), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	return cmd
}

// inherited returns the environment. A hook is given variables that locate its repository from
// its own directory, so these are kept only if they plainly describe a work tree that holds dir.
func inherited(dir string) []string {
	if tree := os.Getenv("GIT_WORK_TREE"); filepath.IsAbs(os.Getenv("GIT_DIR")) && filepath.IsAbs(tree) && source.Within(filepath.Clean(tree), dir) {
		return os.Environ()
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
	})
}

// git returns a command's output without its last line end.
func (r *Repo) git(args ...string) (string, error) {
	out, err := r.command(args...).Output()
	var exit *exec.ExitError
	switch {
	case err == nil:
		return strings.TrimSuffix(string(out), "\n"), nil
	case r.ctx.Err() != nil:
		return "", r.ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", errNoGit
	case !errors.As(err, &exit):
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	reason, _, _ := strings.Cut(string(exit.Stderr), "\n")
	switch {
	case strings.Contains(reason, "not a git repository"):
		return "", errNoRepository
	case strings.Contains(reason, "dubious ownership"), strings.Contains(reason, "unsafe repository"):
		return "", errOwnership
	case exit.ExitCode() == 1 && args[0] != "ls-tree":
		return "", errNoAnswer
	}
	return "", fmt.Errorf("git %s: %w: %s", args[0], err, reason)
}
