package layout

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/tfls-ext/tfls-ext/internal/analysis/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
)

// directory is what one directory adds to the layout.
type directory struct {
	hasConfig, manages, hasBackend, openTofu bool
	// calls are the directories of the local modules that it calls.
	calls []string
	// links are the targets of its configuration files that are symbolic links.
	links     []string
	variables []string
	// workspaces are those that have a local state.
	workspaces []string
	varFiles   []varFile
}

func (d *directory) deployed() bool { return d.hasBackend || len(d.workspaces) > 0 }

// narrowed returns the directory without the variables that no named var file sets.
func (d *directory) narrowed(named map[string]bool) *directory {
	if d == nil {
		return nil
	}
	narrow := *d
	narrow.variables = nil
	for _, name := range d.variables {
		if named[name] {
			narrow.variables = append(narrow.variables, name)
		}
	}
	return &narrow
}

// Scan reads the whole workspace.
func Scan(ctx context.Context, tree *source.Tree, options Options) (*Layout, error) {
	var (
		walked  []string
		dirs    = map[string]*directory{}
		queue   = make(chan string, 256)
		mu      sync.Mutex
		workers sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for dir := range queue {
				if info := readDirectory(tree, dir, options); info != nil {
					mu.Lock()
					dirs[dir] = info
					mu.Unlock()
				}
			}
		})
	}
	walk(ctx, tree, tree.Root(), func(dir string) {
		walked = append(walked, dir)
		queue <- dir
	})
	close(queue)
	workers.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return build(tree, options, dirs, walked), nil
}

// Rescan returns the layout after changes on disk at or below paths.
func (l *Layout) Rescan(ctx context.Context, tree *source.Tree, paths []string) (*Layout, error) {
	walked := slices.Clone(l.walked)
	var dirs []string
	for _, path := range paths {
		// A state, a lock file or a workspace's folder changes the root that holds it.
		for above, n := filepath.Dir(path), 0; n < 3; above, n = filepath.Dir(above), n+1 {
			dirs = append(dirs, above)
		}
		dirs = append(dirs, l.linkers[path]...)
		if !source.Within(l.workspace, path) || isSkipped(source.Rel(l.workspace, path)) {
			continue
		}
		walked = slices.DeleteFunc(walked, func(dir string) bool {
			below := source.Within(path, dir)
			if below {
				dirs = append(dirs, dir)
			}
			return below
		})
		if kind, _ := tree.Kind(path); path == l.workspace || (kind == source.Directory && tree.Resolve(path) == path) {
			walk(ctx, tree, path, func(dir string) { walked, dirs = append(walked, dir), append(dirs, dir) })
		}
	}
	slices.Sort(dirs)
	next := *l.Update(tree, slices.Compact(dirs))
	next.walked = walked
	return &next, ctx.Err()
}

// Provisional returns dir as a root, for answers that cannot wait for a scan.
// Its callers and environments are not known, so its defaults count as placeholders.
func Provisional(tree *source.Tree, dir string, options Options) *Root {
	root := &Root{Dir: dir, OpenTofu: options.Dialect == "opentofu"}
	entries, _ := tree.Dir(dir)
	root.OpenTofu = root.OpenTofu || (options.Dialect == "" && saysOpenTofu(tree, dir, entries))
	root.Deployments, _ = deployments(nil, nil, options)
	return root
}

func walk(ctx context.Context, tree *source.Tree, dir string, visit func(string)) {
	visit(dir)
	entries, _ := tree.Dir(dir)
	for _, entry := range entries {
		if entry.Kind == source.Directory && !isSkipped(entry.Name) && ctx.Err() == nil {
			walk(ctx, tree, filepath.Join(dir, entry.Name), visit)
		}
	}
}

// isSkipped reports whether a relative path leads through a folder that tools fill.
func isSkipped(rel string) bool {
	for name := range strings.SplitSeq(rel, "/") {
		switch name {
		case ".git", ".terraform", ".terragrunt-cache", ".terragrunt-stack", ".external_modules", "node_modules", ".venv", "__pycache__":
			return true
		}
	}
	return false
}

// readDirectory returns nil for a directory that has neither configuration nor var files.
func readDirectory(tree *source.Tree, dir string, options Options) *directory {
	entries, _ := tree.Dir(dir)
	info := &directory{}
	for _, entry := range entries {
		if entry.Kind != source.Directory && config.IsConfig(entry.Name) {
			info.hasConfig = true
			if entry.Kind == source.Link {
				info.links = append(info.links, tree.Resolve(filepath.Join(dir, entry.Name)))
			}
		}
	}
	info.varFiles = namedVarFiles(tree, dir, entries, info.hasConfig)
	if !info.hasConfig {
		if len(info.varFiles) == 0 {
			return nil
		}
		return info
	}
	info.openTofu = options.Dialect == "" && saysOpenTofu(tree, dir, entries)
	outline := config.ReadOutline(tree, dir, info.openTofu || options.Dialect == "opentofu")
	info.manages, info.hasBackend = outline.Manages, outline.HasBackend
	info.variables = slices.Compact(slices.Sorted(slices.Values(outline.Variables)))
	for _, from := range outline.LocalSources {
		info.calls = append(info.calls, ModuleDir(tree, dir, from))
	}
	slices.Sort(info.calls)
	info.calls = slices.Compact(info.calls)
	info.workspaces = localWorkspaces(tree, dir)
	return info
}

// ModuleDir returns the directory of a local module source, as called from dir.
func ModuleDir(tree *source.Tree, dir, from string) string {
	return tree.Resolve(filepath.Join(dir, filepath.FromSlash(strings.ReplaceAll(from, `\`, "/"))))
}

func saysOpenTofu(tree *source.Tree, dir string, entries []source.Entry) bool {
	return slices.ContainsFunc(entries, func(entry source.Entry) bool {
		if entry.Name == ".terraform.lock.hcl" {
			return strings.Contains(tree.File(filepath.Join(dir, entry.Name)).Text, "registry.opentofu.org/")
		}
		return entry.Kind != source.Directory && config.IsTofu(entry.Name)
	})
}

// StatePath returns where the local backend keeps a workspace's state by default.
func StatePath(dir, workspace string) string {
	if workspace == "" || workspace == "default" {
		return filepath.Join(dir, "terraform.tfstate")
	}
	return filepath.Join(dir, "terraform.tfstate.d", workspace, "terraform.tfstate")
}

func localWorkspaces(tree *source.Tree, dir string) []string {
	var names []string
	if _, found := tree.Kind(StatePath(dir, "default")); found {
		names = append(names, "default")
	}
	if _, found := tree.Kind(filepath.Join(dir, "terraform.tfstate.d")); found {
		entries, _ := tree.Dir(filepath.Join(dir, "terraform.tfstate.d"))
		for _, entry := range entries {
			if entry.Kind == source.Directory {
				names = append(names, entry.Name)
			}
		}
	}
	return names
}
