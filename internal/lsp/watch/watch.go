// Package watch notices changes on disk, for editors that do not report them.
package watch

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// clockSlack covers file systems whose times are coarse.
const clockSlack = 2 * time.Second

// Watcher watches the directories of one workspace.
type Watcher struct {
	// Root is reported as changed when events have been lost.
	Root string
	// Since is when the workspace was first read. What changed between then and the
	// setting of its watch is reported too.
	Since time.Time
	// Dirs lists what to watch, the most important first. It may block.
	Dirs func(context.Context) ([]string, error)
	// Changed takes files and directories that were created, changed or deleted.
	Changed func(paths []string)
	// Degraded is called once, if some directories cannot be watched.
	Degraded func(error)

	add      func(*fsnotify.Watcher, string) error
	degraded sync.Once

	mu      sync.Mutex
	watched map[string]bool
	pending map[string]bool
	relist  bool // Dirs may have a new answer once pending is reported
}

// Run watches until ctx ends. A value on refresh makes it call Dirs again.
func (w *Watcher) Run(ctx context.Context, refresh chan struct{}) {
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		w.Degraded(err)
		return
	}
	if w.add == nil {
		w.add = budgetedAdd()
	}
	w.watched, w.pending = map[string]bool{}, map[string]bool{}
	// Three loops, so that events are taken while a batch is reported or a listing awaited.
	ready := make(chan struct{}, 1)
	var loops sync.WaitGroup
	loops.Go(func() { w.collect(notifier, ready) })
	loops.Go(func() { Each(ctx, ready, func() { w.report(refresh) }) })
	Signal(refresh)
	Each(ctx, refresh, func() {
		w.extend(ctx, notifier)
		Signal(ready)
	})
	_ = notifier.Close()
	loops.Wait()
}

// Signal wakes the loop on a channel of capacity one. Signals that arrive together count once.
func Signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// Each calls do after every Signal on wake, until ctx ends.
func Each(ctx context.Context, wake <-chan struct{}, do func()) {
	for ctx.Err() == nil {
		select {
		case <-wake:
			do()
		case <-ctx.Done():
		}
	}
}

func (w *Watcher) collect(notifier *fsnotify.Watcher, ready chan<- struct{}) {
	for {
		select {
		case event, open := <-notifier.Events:
			if !open {
				return
			}
			if event.Op == fsnotify.Chmod || !Matters(event.Name) {
				continue
			}
			w.record(event)
		case _, open := <-notifier.Errors:
			if !open {
				return
			}
			w.note(true, w.Root, filepath.Join(w.Root, ".git", "HEAD"))
		}
		Signal(ready)
	}
}

func (w *Watcher) record(event fsnotify.Event) {
	path := filepath.Clean(event.Name)
	relist := filepath.Base(path) == ".tfls-ext.hcl" // it may exclude other directories now
	if event.Has(fsnotify.Remove | fsnotify.Rename) {
		relist = w.forget(path) || relist
	}
	if event.Has(fsnotify.Create) {
		info, err := os.Stat(path)
		relist = relist || err == nil && info.IsDir()
	}
	w.note(relist, path)
}

// forget reports whether path was a watched directory, and drops it with all below it.
func (w *Watcher) forget(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.watched[path] {
		return false
	}
	maps.DeleteFunc(w.watched, func(dir string, _ bool) bool { return source.Within(path, dir) })
	return true
}

func (w *Watcher) note(relist bool, paths ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.relist = w.relist || relist
	for _, path := range paths {
		w.pending[path] = true
	}
}

func (w *Watcher) report(refresh chan<- struct{}) {
	w.mu.Lock()
	paths, relist := slices.Sorted(maps.Keys(w.pending)), w.relist
	w.pending, w.relist = map[string]bool{}, false
	w.mu.Unlock()
	if len(paths) > 0 {
		w.Changed(paths)
	}
	if relist {
		Signal(refresh)
	}
}

// extend watches the directories that are not watched yet.
func (w *Watcher) extend(ctx context.Context, notifier *fsnotify.Watcher) {
	dirs, err := w.Dirs(ctx)
	if err != nil {
		return // the listing was given up for a newer one
	}
	// A renamed directory keeps its watches under its old name, and the system would reuse them.
	for _, dir := range notifier.WatchList() {
		if !w.isWatched(dir) {
			_ = notifier.Remove(dir)
		}
	}
	for _, dir := range dirs {
		if ctx.Err() != nil || w.isWatched(dir) {
			continue
		}
		w.setWatched(dir, true) // first, so that a removal that follows at once is not lost
		if err := w.add(notifier, dir); err != nil {
			w.setWatched(dir, false)
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
				continue
			}
			w.degraded.Do(func() { w.Degraded(err) })
			return
		}
		w.catchUp(dir)
	}
}

func (w *Watcher) isWatched(dir string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.watched[dir]
}

func (w *Watcher) setWatched(dir string, watched bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watched[dir] = watched
}

// catchUp notes what may have changed in dir before its watch was set.
func (w *Watcher) catchUp(dir string) {
	since := w.Since.Add(-clockSlack)
	recent := func(info fs.FileInfo, err error) bool { return err != nil || info.ModTime().After(since) }
	if recent(os.Stat(dir)) {
		w.note(true, dir) // an entry came or went
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !entry.IsDir() && Matters(path) && recent(entry.Info()) {
			w.note(false, path)
		}
	}
}
