package rename

import (
	"path/filepath"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/layout"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
)

func isTest(path string) bool {
	return strings.HasSuffix(path, ".tftest.hcl") || strings.HasSuffix(path, ".tofutest.hcl")
}

// inTests lists the mentions in the test files that lie in a module's directory, or in one just below it.
// A test file that does not parse is refused if it holds the name.
func (f *finder) inTests(module *config.Module, name string) error {
	dirs := []string{module.Dir}
	for i := 0; i < len(dirs); i++ {
		entries, _ := f.Tree.Dir(dirs[i])
		for _, entry := range entries {
			path := filepath.Join(dirs[i], entry.Name)
			if i == 0 && entry.Kind == source.Directory && (entry.Name == "tests" || len(config.Files(f.Tree, path, true)) == 0) {
				dirs = append(dirs, path)
			}
			inJSON := strings.HasSuffix(path, ".json")
			if !isTest(strings.TrimSuffix(path, ".json")) || !strings.Contains(f.Tree.File(path).Text, "."+name) {
				continue
			}
			file := config.ParseFile(f.Tree.File(path))
			if inJSON || len(file.Problems) > 0 {
				return refactor.Refuse("%s may refer to %s, and cannot be rewritten: it is in JSON, or does not parse", f.Tree.Rel(path), name)
			}
			f.inTest(module, file)
		}
	}
	return nil
}

// inTest lists the mentions in a test file of a module. A run block may test another module instead.
func (f *finder) inTest(module *config.Module, file *config.File) {
	for _, block := range file.Body.Blocks {
		tested := module
		if from, named := block.Block("module").Attr("source").ConstantString(); named && block.Type == "run" {
			if !config.IsLocalSource(from) {
				continue
			}
			tested = f.Module(layout.ModuleDir(f.Tree, module.Dir, from))
		}
		f.references(tested, block, block)
	}
}
