package generated_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules/generated"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/layout"
	"github.com/tfls-ext/tfls-ext/internal/testtool"
)

// BenchmarkRoot searches a root of 1,000 resources, of which every tenth reads a file.
func BenchmarkRoot(b *testing.B) {
	for _, writers := range []int{0, 10} {
		b.Run(fmt.Sprintf("writers=%d", writers), func(b *testing.B) {
			root := load(b, rootWith(writers))
			for b.Loop() {
				if got := countBadReads(root); got != writers {
					b.Fatalf("found %d reads", got)
				}
			}
		})
	}
}

func rootWith(writers int) string {
	var text strings.Builder
	for i := range 1000 {
		input := `"text"`
		if i%10 == 0 {
			input = fmt.Sprintf(`file("${path.module}/%d.txt")`, i/10)
		}
		fmt.Fprintf(&text, "resource \"terraform_data\" \"r%d\" {\n  input = %s\n}\n", i, input)
	}
	for i := range writers {
		fmt.Fprintf(&text, "resource \"terraform_data\" \"w%d\" {\n  provisioner \"local-exec\" {\n    command = \"date | tee %[1]d.txt\"\n  }\n}\n", i)
	}
	return text.String()
}

func load(b *testing.B, text string) *eval.Config {
	dir := b.TempDir()
	testtool.WriteFiles(b, dir, map[string]string{"main.tf": text})
	return eval.Load(source.NewTree(dir, source.Disk{}), new(config.Loader), catalog.Builtin(), &layout.Root{Dir: dir})
}

func countBadReads(root *eval.Config) (n int) {
	if !generated.HasWriters(root) {
		return 0
	}
	for _, read := range generated.Reads(root.Evaluate(layout.Deployment{}, eval.Options{}), func(*generated.Call) bool { return true }) {
		if outcome, _ := read.Judge(); outcome != generated.Works {
			n++
		}
	}
	return n
}
