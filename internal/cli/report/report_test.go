package report_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/tfls-ext/tfls-ext/internal/analysis"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/cli/report"
	"github.com/tfls-ext/tfls-ext/internal/terminal"
)

// reportOf has one finding, at the part of text between « and ».
func reportOf(rule, name, text, message string) *report.Report {
	dir := filepath.FromSlash("/w")
	before, rest, _ := strings.Cut(text, "«")
	marked, after, _ := strings.Cut(rest, "»")
	at := source.NewFile(filepath.Join(dir, name), before+marked+after).Range(len(before), len(before+marked))
	return &report.Report{Dir: dir, Repository: dir, VarFiles: []string{filepath.Join(dir, "inputs.tf")}, Findings: []report.Finding{
		{Finding: analysis.Finding{Rule: rule, Severity: analysis.Warning, Message: message, Range: at}},
	}}
}

func TestExcerpts(t *testing.T) {
	check := func(rule, name, text, want string) {
		t.Helper()
		_, rest, _ := strings.Cut(reportOf(rule, name, text, "m").Text(terminal.Palette{}), "\n")
		if got, _, _ := strings.Cut(rest, "\n1 warning"); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
	const rule = "index-shift"
	check(rule, "main.tf", "secret\r\n\t日 = «\"é\"» # c\r\nsecret", "  2 |   日 = \"é\" # c\n    |        ^^^\n")
	check(rule, "main.tf", source.BOM+"«a {\n  secret\n}»", "  1 | a {\n    | ^^^\n")
	check(rule, "main.tf", "«\x1b»", "  1 | \\x1b\n    | ^^^^\n")
	check(rule, "main.tf", "a«»", "  1 | a\n    |  ^\n")
	check(rule, "main.tf", "«"+strings.Repeat("a", 500)+"»secret", "  1 | "+strings.Repeat("a", 100)+"...\n    | "+strings.Repeat("^", 103)+"\n")
	check(rule, "main.tf.json", `{"secret": 1, «"a"»: "secret"}`, "  1 | \"a\"\n    | ^^^\n")
	for _, name := range []string{"a.tfvars", "a.tfvars.json", "terraform.tfstate", "inputs.tf"} {
		check(rule, name, "«secret»", "")
	}
	check("syntax", "main.tf", "sensitive = true\ndefault = «\"secret»", "")
}

func TestNamesStayText(t *testing.T) {
	r := reportOf("index-shift", "a,b: 100%.tf", "«x»", "\x1b[2J 5%\n::error::forged [a](b)")
	check := func(got, want string) {
		t.Helper()
		if !strings.HasPrefix(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
	check(r.Text(terminal.Palette{}), `a,b: 100%.tf:1:1: warning: \x1b[2J 5%\n::error::forged [a](b) [index-shift]`+"\n")
	check(r.Text(terminal.Palette{Colour: true}), "\x1b[1ma,b: 100%.tf:1:1\x1b[0m: \x1b[33mwarning\x1b[0m: \\x1b[2J")
	check(r.GitHub(), `::warning file=a%2Cb%3A 100%25.tf,line=1,endLine=1,col=1,endColumn=2,title=index-shift::\x1b[2J 5%25\n::error::forged [a](b)`+"\n")

	var out strings.Builder
	if err := r.SARIF(&out); err != nil {
		t.Fatal(err)
	}
	parsed, err := sarif.FromString(out.String(), sarif.WithStrictValidation())
	if err != nil {
		t.Fatal(err)
	}
	result := parsed.Runs[0].Results[0]
	check(*result.Locations[0].PhysicalLocation.ArtifactLocation.URI, "./a,b:%20100%25.tf")
	check(*result.Message.Text, "\x1b[2J 5%\n::error::forged [a\\](b)")
}

func TestMarkdownKeepsErrorsWhenItIsCut(t *testing.T) {
	r := reportOf("index-shift", "main.tf", "«x»", "a.b will shift, says @someone")
	r.Findings = slices.Repeat(r.Findings, 2000)
	r.Findings[1999].Severity = analysis.Error
	got := r.Markdown()
	left := fmt.Sprintf("**Left out, to fit in a comment: %d warnings.**", 1999-strings.Count(got, "**warning**"))
	const start = "## 1 error, 1999 warnings\n\n- **error** `index-shift` at `main.tf:1:1`: `a.b` will shift, says `@someone`\n"
	if len(got) > 65536 || !strings.HasPrefix(got, start) || !strings.Contains(got, left) {
		t.Errorf("got %d bytes:\n%s\n...\n%s", len(got), got[:200], got[len(got)-300:])
	}
}
