package settings_test

import (
	"strings"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/settings"
	"github.com/tfls-ext/tfls-ext/internal/testtool"
)

func check(t *testing.T, text, want string) {
	t.Helper()
	dir := t.TempDir()
	testtool.WriteFiles(t, dir, map[string]string{settings.FileName: text, "app/main.tf": "variable \"a\" {}\nvariable \"b\" {}\n", "app/a.tfvars": ""})
	got, err := settings.Load(source.NewTree(dir, source.Disk{}), settings.Vocabulary{Rules: analysis.RuleNames(), ResourceType: new(identity.DeclaredTypes).Read})
	switch {
	case want == "" && err != nil:
		t.Errorf("%s\ngot %v", text, err)
	case want != "" && (err == nil || !strings.HasPrefix(err.Error(), settings.FileName+":"+want)):
		t.Errorf("%s\ngot %v\nwant %s", text, err, want)
	case want != "" && (got.Text != "" || got.Severities != nil || got.Deployments != nil):
		t.Errorf("%s\nthe error comes with %+v, not the defaults", text, got)
	}
}

func TestErrors(t *testing.T) {
	deployment := func(lines string) string { return "deployment \"p\" {\n  root = \"app\"\n" + lines + "\n}\n" }
	resourceType := func(lines string) string { return "resource_type \"acme_x\" {\n" + lines + "\n}\n" }
	for text, want := range map[string]string{
		"":                            "",
		"\ufeffversion = 1\r\n":       "",
		"novelty {\n}\nversion = 2\n": "3: this file has version 2, and this tfls-ext reads only version 1",
		"version = \"one\"":           "1: version must be the number 1",
		"\nbroken {":                  "2: Unclosed configuration block",
		"\nhook \"x\" {}":             `2: there is no block "hook"; the blocks are deployment, resource_type`,
		resourceType("holds = true"):  `2: holds says what is lost with an object`,
		resourceType("replaces = [\"a\"]\nupdates = [\"a\"]"): `3: "a" is in both replaces and updates`,
		"command = \"make\"":          `1: there is no argument "command" here`,
		"severities {\n}":             "1: severities is an argument",
		"deployment = {}":             "1: deployment is a block",
		"deployment {\n}":             "1: deployment takes one name",
		"exclude = []\nexclude = []":  "2: exclude is set twice",
		"dialect = \"tofu\"":          `1: the dialect is terraform or opentofu, not "tofu"`,
		"dialect = opentofu":          "1: dialect must be a literal value",
		"dialect = file(\"x\")":       "1: dialect must be a literal value",
		"dialect = null":              "1: dialect must be a string",
		"exclude = \"x\"":             "1: exclude must be a list of strings",
		"exclude = [\n\"a\",\n\"[\"]": `3: "[" is not a glob`,
		"exclude = [\"!a\"]":          `1: "!a" is not a glob`,
		"severities = []":             "1: severities must be a map",

		"severities = {\n  index-shfit = \"off\"\n}":     `2: there is no rule "index-shfit"; the rules are syntax, name-collision`,
		"severities = {\n  index-shift = \"warn\"\n}":    `2: the severity of index-shift is error, warning, info or off, not "warn"`,
		"deployment \"p\" {\n  root = \"gone\"\n}":       "2: the root gone is not a directory that exists",
		"deployment \"p\" {\n  root = \"../app\"\n}":     `2: "../app" must be a path inside the workspace`,
		"deployment \"p\" {\n}":                          `1: there are no Terraform files in "."`,
		deployment("") + deployment(""):                  `5: the root app has two deployments named "p"`,
		deployment(`var_files = ["app/a.tfvars"]`):       "",
		deployment(`var_files = ["a.tfvars"]`):           "3: the var file a.tfvars does not exist",
		deployment(`var_file = "x"`):                     `3: there is no argument "var_file" here; the arguments are root, var_files`,
		deployment("variables {\n}"):                     "3: variables is an argument",
		deployment(`variables = { a = var.b }`):          "3: a must be a literal value",
		deployment(`variables = { c = 1 }`):              `3: the root app declares no variable "c"`,
		deployment(`variables = { a = 1/0 }`):            "3: the value of a is not one",
		deployment(`variables = { a = null, b = [{}] }`): "",
		deployment(`account = 111111111111`):             "3: account must be a string",
		deployment(`account = "shop"`):                   `3: "shop" is neither an AWS account ID nor`,
		resourceType(`import_id = "{name"`):              "2: import_id is not a template",
		resourceType(`import_id = ""`):                   "2: import_id is not a template",
		resourceType(`key = ["a b"]`):                    `2: "a b" is not an argument`,
		resourceType(`scope = []`):                       "2: scope means nothing without a key",
		resourceType("key = []\nscope = [\"world\"]"):    `3: a scope holds partition, account or region, not "world"`,
		resourceType("key = []\nduplicate = \"x\""):      "3: duplicate is fails,",
		resourceType("key = []\noptional = [\"name\"]"):  `3: "name" is not part of the key of acme_x`,
		resourceType("") + resourceType(""):              "4: the resource type acme_x is declared twice",
	} {
		check(t, text, want)
	}
}
