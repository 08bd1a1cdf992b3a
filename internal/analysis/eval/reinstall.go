package eval

import (
	"path/filepath"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Reinstalled returns the root as it loads from an edited tree, once init has installed its remote modules
// under the addresses that movedTo gives their calls. Their code is still read where it lies today.
func (c *Config) Reinstalled(tree *source.Tree, movedTo func(address.Address) address.Address) *Config {
	next := newConfig(tree, c.loader, c.Types, c.Root)
	next.SecretKeys = c.SecretKeys
	next.installed, next.reinstalledAt = map[string]installation{}, map[string]string{}
	for node := range c.Top.All() {
		old, installed := c.installations()[installationKey(node.Path)]
		if !installed || node.Call == nil {
			continue
		}
		key := installationKey(movedTo(node.Path))
		next.installed[key] = old
		// Init names the folder after the call, and a module may lie in a subfolder of it.
		folder := string(filepath.Separator) + filepath.Join("modules", old.Key) + string(filepath.Separator)
		if above, _, found := strings.Cut(node.Module.Dir+string(filepath.Separator), folder); found && node.Remote && key != old.Key {
			next.reinstalledAt[filepath.Join(above, "modules", old.Key)] = filepath.Join(above, "modules", key)
		}
	}
	return next.load()
}

func installationKey(calls address.Address) string {
	names := make([]string, len(calls))
	for i, step := range calls {
		names[i] = step.Name
	}
	return strings.Join(names, ".")
}

// afterInit returns where a path will be once the modules have been installed again.
func (c *Config) afterInit(path string) string {
	for today, next := range c.reinstalledAt {
		if source.Within(today, path) {
			return next + path[len(today):]
		}
	}
	return path
}

// beforeInit is the inverse of afterInit.
func (c *Config) beforeInit(path string) string {
	for today, next := range c.reinstalledAt {
		if source.Within(next, path) {
			return today + path[len(next):]
		}
	}
	return path
}
