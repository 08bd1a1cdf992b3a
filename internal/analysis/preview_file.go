package analysis

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/layout"
)

// rootPreview is the next plans of a root, with what they rest on.
type rootPreview struct {
	*result
	previews []Preview
}

// previewCache has the last preview of each root, for all snapshots of a workspace.
type previewCache struct {
	// turn is a lock that can be given up on. With one root at a time, requests that overlap share
	// their work, and the other cores are left to diagnostics.
	turn   chan struct{}
	byRoot map[string]rootPreview
}

func newPreviewCache() previewCache {
	return previewCache{make(chan struct{}, 1), map[string]rootPreview{}}
}

// PreviewFile returns the next plans of the roots that read a file.
// A root is planned again only when something that it read has changed.
func (s *Snapshot) PreviewFile(ctx context.Context, path string) (*Previews, error) {
	p, err := s.Project(ctx)
	if err != nil {
		return nil, err
	}
	all := &Previews{}
	for _, root := range slices.DeleteFunc(rootsOfFile(p, filepath.Clean(path)), func(root *layout.Root) bool { return s.disk.settings.Excludes(root.Dir) }) {
		previews, err := s.cachedPreview(ctx, p, root)
		if err != nil {
			return nil, err
		}
		all.Deployments = append(all.Deployments, previews...)
	}
	return all, nil
}

func (s *Snapshot) cachedPreview(ctx context.Context, p *project.Project, root *layout.Root) ([]Preview, error) {
	cache := s.previews
	select {
	case cache.turn <- struct{}{}:
		defer func() { <-cache.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if known, ok := cache.byRoot[root.Dir]; ok && known.holds(s, p, root) {
		return known.previews, nil
	}
	fresh, err := s.previewRoot(ctx, p, root)
	if err == nil {
		cache.byRoot[root.Dir] = fresh
	}
	return fresh.previews, err
}
