package analysis

import (
	"slices"
	"sync"

	"github.com/tfls-ext/tfls-ext/internal/analysis/baseline"
	"github.com/tfls-ext/tfls-ext/internal/analysis/layout"
	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
)

// scan is what is known of one state of the disk. Its fields are set once done is closed.
type scan struct {
	done      chan struct{}
	layout    *layout.Layout
	baselines *baseline.Finder
	err       error
}

func (s *scan) finished() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func (w *workspace) layoutOptions() layout.Options {
	return layout.Options{Inputs: w.options.Inputs, Workspace: w.options.Workspace, Dialect: w.options.Dialect}
}

func (w *workspace) startScan(disk *source.Tree) *scan {
	return w.inBackground(disk, func() (*layout.Layout, error) { return layout.Scan(w.life, disk, w.layoutOptions()) })
}

// rescan reads again only what is at or below paths.
func (w *workspace) rescan(last *scan, disk *source.Tree, paths []string) *scan {
	return w.inBackground(disk, func() (*layout.Layout, error) {
		if <-last.done; last.layout == nil {
			return layout.Scan(w.life, disk, w.layoutOptions())
		}
		return last.layout.Rescan(w.life, disk, paths)
	})
}

func (w *workspace) inBackground(disk *source.Tree, read func() (*layout.Layout, error)) *scan {
	s := &scan{done: make(chan struct{})}
	go func() {
		defer close(s.done)
		defer recoverTo(&s.err)
		if s.layout, s.err = read(); s.err != nil {
			return
		}
		options := w.baseline
		if options.State != nil {
			options.StateRoot, s.err = w.stateRoot(s.layout)
		}
		s.baselines = baseline.NewFinder(w.repo, disk, options)
		s.baselines.Revisions()
	}()
	return s
}

// layoutMemo is the layout of the tree that last asked for one.
type layoutMemo struct {
	mu     sync.Mutex
	tree   *source.Tree
	layout *layout.Layout
}

// update returns the layout of tree, which differs from the scanned disk only by its buffers.
func (m *layoutMemo) update(scanned *layout.Layout, tree *source.Tree) *layout.Layout {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.layout == nil {
		m.tree, m.layout = tree.WithoutBuffers(), scanned
	}
	paths, _ := tree.ChangedBuffers(m.tree)
	var dirs []string
	for _, path := range paths {
		dirs = append(dirs, m.layout.DirsLoading(path)...)
	}
	slices.Sort(dirs)
	m.tree, m.layout = tree, m.layout.Update(tree, slices.Compact(dirs))
	return m.layout
}
