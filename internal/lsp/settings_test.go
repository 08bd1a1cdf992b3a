package lsp_test

import (
	"testing"

	"go.lsp.dev/protocol"

	"github.com/tfls-ext/tfls-ext/internal/lsp/lsptest"
	"github.com/tfls-ext/tfls-ext/internal/testtool"
)

const namedByVariable = `variable "name" {}
resource "aws_sns_topic" "named" {
  name = var.name
}
`

func TestSettingsApplyLive(t *testing.T) {
	for _, editor := range []lsptest.Editor{lsptest.Full, lsptest.Minimal} {
		c, _ := start(t, files{"main.tf": namedByVariable + topic("a", "x"), "inputs.txt": `name = "x"`, "other/main.tf": "locals {"},
			lsptest.Options{Editor: editor, Settings: object{"severities": object{collision: "info"}}})
		c.Open("main.tf")
		c.AwaitCodes("main.tf")
		c.AwaitCodes("other/main.tf", "syntax")
		c.Configure(object{"varFiles": []string{"inputs.txt"}, "syntaxErrors": false, "serverPath": "the editor's"})
		if got := c.AwaitCodes("main.tf", collision, collision)[0].Severity; got != protocol.DiagnosticSeverityInformation {
			t.Errorf("the initial severity was lost: %v", got)
		}
		c.AwaitCodes("other/main.tf")
		c.Configure(object{"severities": []any{}})
		c.AwaitCodes("main.tf")
		if shown := c.Shown(); len(shown) > 0 {
			t.Errorf("good settings showed %q", shown)
		}
	}
}

func TestBadSettingsAreNamedAndTheRestGoesOn(t *testing.T) {
	check := func(settings any, want string) {
		t.Helper()
		c, _ := start(t, files{"main.tf": pair}, lsptest.Options{Settings: settings})
		c.Open("main.tf")
		c.AwaitCodes("main.tf", collision, collision)
		shownOnce(t, c, want)
	}
	check("text", "must be an object")
	check(object{"varFiles": "a.tfvars"}, "varFiles.*a list")
	check(object{"varfile": 1}, "varfile.*the settings are")
	check(object{"dialect": "hcl"}, "dialect.*opentofu")
	check(object{"severities": object{"no-such": "off"}}, "no-such.*name-collision")
	check(object{"severities": object{collision: "loud"}}, "error, warning, info or off")
	check(object{"varFiles": []string{"missing.tfvars"}}, "missing.tfvars")
	check(object{"stateFile": "missing.tfstate"}, "missing.tfstate")
	check(object{"baseline": "no-such-branch"}, "no-such-branch")
}

func TestMissingVarFileIsUsedOnceItExists(t *testing.T) {
	c, dir := start(t, files{"main.tf": namedByVariable + topic("a", "x")}, lsptest.Options{Settings: object{"varFiles": []string{"inputs.txt"}}})
	c.Await(showMessage, "inputs.txt")
	testtool.WriteFiles(t, dir, files{"inputs.txt": `name = "x"`})
	c.AwaitCodes("main.tf", collision, collision)
}
