package layout

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
)

// varFile is a var file that no root loads by itself.
type varFile struct {
	path  string
	names []string
}

func (f varFile) stem() string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(f.path), ".json"), ".tfvars")
}

// environment is one layered set of named var files, the weakest first.
type environment struct {
	name  string
	files []varFile
}

func namedVarFiles(tree *source.Tree, dir string, entries []source.Entry, hasConfig bool) []varFile {
	var files []varFile
	for _, entry := range entries {
		if entry.Kind == source.Directory || !config.IsVarFile(entry.Name) || (hasConfig && config.IsAutoVarFile(entry.Name)) {
			continue
		}
		file := varFile{path: filepath.Join(dir, entry.Name)}
		if hasWord(file.stem(), "example", "sample", "template", "dist") {
			continue
		}
		parsed := config.ParseVarFile(tree.File(file.path))
		for _, attr := range parsed.Body.Attrs {
			file.names = append(file.names, attr.Name)
		}
		for _, dropped := range parsed.Dropped {
			name, _, _ := strings.Cut(dropped.Text(), "=")
			file.names = append(file.names, strings.TrimSpace(name))
		}
		files = append(files, file)
	}
	return files
}

func hasWord(name string, words ...string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("._-", r) }),
		func(word string) bool { return slices.Contains(words, word) })
}

// environments gives each named var file to its roots, and layers each root's files.
func (l *Layout) environments(tree *source.Tree, sorted []string) map[string][]environment {
	var files []varFile
	for _, dir := range sorted {
		for _, file := range l.dirs[dir].varFiles {
			files = append(files, file)
			for _, name := range file.names {
				l.named[name] = true
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	declaring := map[string][]string{}
	for dir, root := range l.roots {
		if root.Idle {
			continue
		}
		// Read afresh: Update does not track variables that no var file set at the time.
		for _, name := range config.ReadOutline(tree, dir, root.OpenTofu).Variables {
			if l.named[name] {
				declaring[name] = append(declaring[name], dir)
			}
		}
	}
	owned := map[string][]varFile{}
	for _, file := range files {
		for _, dir := range l.owners(file, declaring) {
			owned[dir] = append(owned[dir], file)
		}
	}
	environments := map[string][]environment{}
	for dir, own := range owned {
		environments[dir] = layer(dir, own)
	}
	return environments
}

// owners returns the nearest roots that declare a file's variables.
func (l *Layout) owners(file varFile, declaring map[string][]string) []string {
	declared := map[string]int{}
	for _, name := range file.names {
		for _, dir := range declaring[name] {
			declared[dir]++
		}
	}
	folder := filepath.Dir(file.path)
	for near := folder; source.Within(l.workspace, near); near = filepath.Dir(near) {
		var byName, byVariables []string
		for dir, count := range declared {
			switch {
			case dir == near:
				return []string{dir}
			case !source.Within(near, dir) || isExample(source.Rel(folder, dir)):
			case filepath.Base(dir) == file.stem() || filepath.Base(dir) == filepath.Base(folder):
				byName = append(byName, dir)
			case 2*count > len(file.names) || isCommon(file):
				byVariables = append(byVariables, dir)
			}
		}
		if len(byName) > 0 {
			return byName
		}
		// A file inside a module is not for the roots around that module.
		if len(byVariables) > 0 || (l.dirs[near] != nil && l.dirs[near].manages) || near == l.workspace {
			return byVariables
		}
	}
	return nil
}

// isCommon reports whether a file's name says that it goes beneath others.
func isCommon(file varFile) bool {
	return slices.Contains([]string{"common", "shared", "global", "globals", "base", "defaults", "all", "secret", "secrets"}, strings.ToLower(file.stem()))
}

// layer turns the var files of one root into environments. In an environment's own folder files
// add up; elsewhere, and wherever they set the same variables, they are alternatives.
func layer(root string, files []varFile) []environment {
	common, specific := map[string][]varFile{}, map[string][]varFile{}
	for _, file := range files {
		folder := filepath.Dir(file.path)
		if isCommon(file) || config.IsAutoVarFile(filepath.Base(file.path)) {
			common[folder] = append(common[folder], file)
		} else {
			specific[folder] = append(specific[folder], file)
		}
	}
	// A folder with only common files is an environment, unless it serves others.
	for folder := range common {
		serves := slices.ContainsFunc(files, func(f varFile) bool {
			return filepath.Dir(f.path) != folder && (folder == root || source.Within(folder, f.path))
		})
		if _, listed := specific[folder]; !listed && !serves {
			specific[folder] = nil
		}
	}
	var environments []environment
	for _, folder := range slices.Sorted(maps.Keys(specific)) {
		var beneath []varFile
		for _, above := range slices.Sorted(maps.Keys(common)) {
			if above == root || source.Within(above, folder) {
				beneath = append(beneath, common[above]...)
			}
		}
		own := specific[folder]
		if len(own) == 0 || (folder != root && !isCollection(folder) && addUp(own, root)) {
			if at := slices.IndexFunc(own, func(f varFile) bool { return f.stem() == filepath.Base(root) }); at >= 0 {
				own = slices.Concat(own[:at], own[at+1:], own[at:at+1])
			}
			environments = append(environments, environment{filepath.Base(folder), slices.Concat(beneath, own)})
			continue
		}
		for _, file := range own {
			environments = append(environments, environment{file.stem(), append(slices.Clone(beneath), file)})
		}
	}
	return distinguish(environments, root)
}

// isCollection reports whether a folder's name says that it holds several environments.
func isCollection(folder string) bool {
	return slices.Contains([]string{"env", "envs", "environment", "environments", "vars", "tfvars", "variables", "config", "configs", "workspaces", "stages"},
		strings.ToLower(filepath.Base(folder)))
}

// addUp reports whether no two files set one variable, apart from the root's own, which overrides.
func addUp(files []varFile, root string) bool {
	seen := map[string]bool{}
	for _, file := range files {
		if file.stem() == filepath.Base(root) {
			continue
		}
		for _, name := range file.names {
			if seen[name] {
				return false
			}
			seen[name] = true
		}
	}
	return true
}

// distinguish names by their last file the environments whose short names are the same.
func distinguish(environments []environment, root string) []environment {
	uses := map[string]int{}
	for _, env := range environments {
		uses[env.name]++
	}
	for i, env := range environments {
		if uses[env.name] > 1 {
			environments[i].name = source.Rel(root, env.files[len(env.files)-1].path)
		}
	}
	return environments
}
