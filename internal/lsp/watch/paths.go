package watch

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/fsnotify/fsnotify"
)

// Matters reports whether a change to path can change a finding. Any file can be read by
// file(), so it leaves out only what editors, logs and git keep rewriting.
func Matters(path string) bool {
	name := filepath.Base(path)
	if _, inside, ok := strings.Cut(filepath.ToSlash(path), "/.git/"); ok {
		parts := strings.Split(inside, "/")
		return !strings.HasSuffix(name, ".lock") && (slices.Contains([]string{"HEAD", "packed-refs", "shallow"}, name) ||
			slices.Contains(parts, "refs") || slices.Contains(parts, "reftable"))
	}
	return !slices.Contains([]string{".log", ".swp", ".swx", ".tmp"}, filepath.Ext(name)) &&
		!strings.HasSuffix(name, "~") && !strings.HasSuffix(name, "#") && !strings.HasPrefix(name, ".#")
}

// InGit reports whether path is a git directory or lies in one.
func InGit(path string) bool { return strings.Contains(filepath.ToSlash(path)+"/", "/.git/") }

// maxDescriptors leaves room for reading files where each watched one takes a descriptor.
const maxDescriptors = 6000

var errTooManyFiles = errors.New("too many files to watch")

// budgetedAdd returns the way to set a watch on this system.
func budgetedAdd() func(*fsnotify.Watcher, string) error {
	if runtime.GOOS == "linux" || runtime.GOOS == "windows" {
		return (*fsnotify.Watcher).Add
	}
	descriptors := 0
	return func(notifier *fsnotify.Watcher, dir string) error {
		entries, _ := os.ReadDir(dir)
		if descriptors += len(entries) + 1; descriptors > maxDescriptors {
			return errTooManyFiles
		}
		return notifier.Add(dir)
	}
}
