package plain_test

import (
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/plain"
)

func TestTextStaysText(t *testing.T) {
	check := func(got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check(plain.Line("é 🍏\t\"a\\b\""), "é 🍏\t\"a\\b\"")
	check(plain.Line("\x1b[2J\r\n\a\x7f\u009b\u202e\u2028"), `\x1b[2J\r\n\a\x7f\u009b\u202e\u2028`)
	check(plain.Line("a\x9bb"), "a\ufffdb")
	check(plain.Lines("a\r\nb\rc\n"), "a\nb\\rc\n")
	check(plain.CodeSpan("![x](y) <b>"), "`![x](y) <b>`")
	check(plain.CodeSpan("`a``\n# b"), "``` `a``\\n# b ```")
	check(plain.CodeBlock("text", "```\n[x](y)"), "````text\n```\n[x](y)\n````")
}

func TestProseMeansNothingToMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"It's a well-known word (really), so: 3.":    "It's a well-known word (really), so: 3.",
		`a.b["x y"] and (main.tf:3).`:                "`a.b[\"x y\"]` and (`main.tf:3`).",
		"Run `terraform get`.":                       "Run `terraform get`.",
		"@all #1 <b> [a](b) www.a.example :tada: **": "`@all` `#1` `<b>` `[a](b`) `www.a.example` `:tada`: `**`",
		"a` <b>\n# c": "`` a` `` `<b>\\n#` c",
	} {
		if got := plain.Prose(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
