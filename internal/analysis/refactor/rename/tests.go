package rename

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/layout"
)

// inTests lists the mentions in a module's test files.
func (f *finder) inTests(module *config.Module, name string) error {
	files, err := refactor.TestFiles(f.Tree, module, name)
	for _, file := range files {
		f.inTest(module, file)
	}
	return err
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
