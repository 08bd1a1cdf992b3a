package refactor

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// IsTest reports whether a file holds tests in native syntax.
func IsTest(path string) bool {
	return strings.HasSuffix(path, ".tftest.hcl") || strings.HasSuffix(path, ".tofutest.hcl")
}

// TestFiles parses the test files that may refer to one of these names: those in a module's directory,
// or in one just below it. It refuses such a file that cannot be rewritten.
func TestFiles(tree *source.Tree, module *config.Module, names ...string) ([]*config.File, error) {
	var files []*config.File
	dirs := []string{module.Dir}
	for i := 0; i < len(dirs); i++ {
		entries, _ := tree.Dir(dirs[i])
		for _, entry := range entries {
			path := filepath.Join(dirs[i], entry.Name)
			if i == 0 && entry.Kind == source.Directory && (entry.Name == "tests" || len(config.Files(tree, path, true)) == 0) {
				dirs = append(dirs, path)
			}
			if !IsTest(strings.TrimSuffix(path, ".json")) {
				continue
			}
			mentioned := slices.IndexFunc(names, func(name string) bool { return strings.Contains(tree.File(path).Text, "."+name) })
			if mentioned < 0 {
				continue
			}
			file := config.ParseFile(tree.File(path))
			if strings.HasSuffix(path, ".json") || len(file.Problems) > 0 {
				return nil, Refuse("%s may refer to %s, and cannot be rewritten: it is in JSON, or does not parse", tree.Rel(path), names[mentioned])
			}
			files = append(files, file)
		}
	}
	return files, nil
}
