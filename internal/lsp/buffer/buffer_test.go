package buffer_test

import (
	"testing"

	"go.lsp.dev/protocol"

	"github.com/tfls-ext/tfls-ext/internal/lsp/buffer"
)

func replace(line, column, endLine, endColumn uint32, text string) protocol.TextDocumentContentChangeEvent {
	return &protocol.TextDocumentContentChangePartial{Text: text, Range: protocol.Range{
		Start: protocol.Position{Line: line, Character: column}, End: protocol.Position{Line: endLine, Character: endColumn},
	}}
}

func TestApply(t *testing.T) {
	check := func(text, want string, changes ...protocol.TextDocumentContentChangeEvent) {
		t.Helper()
		if got := buffer.Apply(text, changes); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	check("", "x", replace(0, 0, 0, 0, "x"))
	check("é🍏a", "é🍏b", replace(0, 3, 0, 4, "b"))
	check("🍏", "x🍏", replace(0, 1, 0, 1, "x"))
	check("\ufeffab", "\ufeffxb", replace(0, 1, 0, 2, "x"))
	check("a\r\nb\rc\nd", "a\r\nb\rxd", replace(2, 0, 3, 0, "x"))
	check("a\r\nb", "ax\r\nb", replace(0, 99, 0, 99, "x"))
	check("a\n", "a\nx", replace(7, 0, 4294967295, 0, "x"))
	check("abc", "axc", replace(0, 2, 0, 1, "x"))
	check("old", "a\nxb", &protocol.TextDocumentContentChangeWholeDocument{Text: "ab"}, replace(0, 1, 0, 1, "\n"), replace(1, 0, 1, 0, "x"))
}
