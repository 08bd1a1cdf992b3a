package config

import (
	"path/filepath"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
)

// TestFiles parses the test files of the module in dir: those beside it, and those in its tests folder.
func TestFiles(tree *source.Tree, dir string) []*File {
	var files []*File
	for _, folder := range []string{dir, filepath.Join(dir, "tests")} {
		entries, _ := tree.Dir(folder)
		for _, entry := range entries {
			if entry.Kind != source.Directory && (strings.HasSuffix(entry.Name, ".tftest.hcl") || strings.HasSuffix(entry.Name, ".tofutest.hcl")) {
				files = append(files, ParseFile(tree.File(filepath.Join(folder, entry.Name))))
			}
		}
	}
	return files
}
