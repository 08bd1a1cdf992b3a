package front

import (
	"testing"

	"go.lsp.dev/protocol"
)

func TestCombine(t *testing.T) {
	check := func(method, ours, theirs, want string) {
		t.Helper()
		if got := (&proxy{}).combine(method, []byte(ours), []byte(theirs)); string(got) != want {
			t.Errorf("%s with %s:\ngot  %s\nwant %s", ours, theirs, got, want)
		}
	}
	const hover = protocol.MethodTextDocumentHover
	markup := func(kind, value string) string { return `{"contents":{"kind":"` + kind + `","value":"` + value + `"}}` }
	ours := markup("markdown", "ours")
	check(hover, ours, "null", ours)
	check(hover, "null", `{"contents":"theirs"}`, `{"contents":"theirs"}`)
	check(hover, ours, markup("markdown", "*a*"), markup("markdown", `*a*\n\n---\n\nours`))
	check(hover, ours, markup("plaintext", "*a*"), markup("markdown", "```\\n*a*\\n```"+`\n\n---\n\nours`))
	check(hover, ours, `{"contents":["a",{"language":"hcl","value":"b"}]}`, markup("markdown", "a\\n\\n```hcl\\nb\\n```"+`\n\n---\n\nours`))
	check(hover, markup("plaintext", "ours"), markup("plaintext", "a"), markup("plaintext", `a\n\nours`))

	const actions = protocol.MethodTextDocumentCodeAction
	check(actions, `[{"title":"a"}]`, `[{"title":"b","data":1e99}]`, `[{"title":"a"},{"title":"b","data":1e99}]`)
	check(actions, `[]`, `null`, `[]`)
}
