package identity_test

import (
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/layout"
	"github.com/tfls-ext/tfls-ext/internal/testtool"
)

func TestSchemaOf(t *testing.T) {
	t.Parallel()
	const queue = `resource "aws_sqs_queue" "a" {}` + "\n"
	requires := func(entry string) string { return "terraform {\nrequired_providers {\n" + entry + "\n}\n}\n" }
	locks := func(version string) string {
		return "provider \"registry.terraform.io/hashicorp/aws\" {\nversion = \"" + version + "\"\n}\n"
	}
	for name, row := range map[string]struct{ main, lock, module, want string }{
		"nothing said":        {main: queue, want: "exact"},
		"open constraint":     {main: queue + requires(`aws = { version = ">= 4" }`), want: "exact"},
		"older constraint":    {main: queue + requires(`aws = { version = "~> 5.0", configuration_aliases = [aws.b] }`), want: "inexact"},
		"quoted key":          {main: queue + requires(`aws = { "version" = "~> 5.0" }`), want: "inexact"},
		"constraint as text":  {main: queue + requires(`aws = ">= 7"`), want: "inexact"},
		"in a provider block": {main: queue + `provider "aws" { version = "~> 2.0" }`, want: "inexact"},
		"in a module":         {main: queue + `module "m" { source = "./m" }`, module: requires(`amazon = { source = "hashicorp/aws", version = "< 6" }`), want: "inexact"},
		"locked to the major": {main: queue + requires(`aws = { version = ">= 4" }`), lock: locks("6.2.0"), want: "exact"},
		"locked to another":   {main: queue + requires(`aws = { version = ">= 4" }`), lock: locks("5.100.0"), want: "inexact"},
		"broken lock file":    {main: queue, lock: "<<<<<<< HEAD\nprovider {", want: "inexact"},
		"another provider":    {main: queue + requires(`aws = { source = "acme/aws" }`), want: "none"},
		"with a host":         {main: queue + requires(`aws = { source = "mirror.example.com/HashiCorp/aws" }`), want: "exact"},
		"google-beta":         {main: "resource \"google_compute_disk\" \"a\" {\nprovider = google-beta.west\n}\n" + requires(`google = "~> 5.0"`), want: "exact"},
		"older google-beta":   {main: "resource \"google_compute_disk\" \"a\" {\nprovider = google-beta\n}\n" + requires(`google-beta = "~> 5.0"`), want: "inexact"},
		"built in":            {main: `resource "terraform_data" "a" {}`, lock: "{", want: "exact"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, files := t.TempDir(), map[string]string{"main.tf": row.main, "m/main.tf": row.module}
			if row.lock != "" {
				files[".terraform.lock.hcl"] = row.lock
			}
			testtool.WriteFiles(t, dir, files)
			root := eval.Load(source.NewTree(dir, source.Disk{}), new(config.Loader), catalog.Builtin(), &layout.Root{Dir: dir})
			schema, exact := identity.SchemaOf(root.Evaluate(layout.Deployment{}, eval.Options{}).Scope.Group(root.Top.Module.Decls[0]).Instances[0])
			got := map[bool]string{true: "exact", false: "inexact"}[exact]
			if schema == nil {
				got = "none"
			}
			if got != row.want {
				t.Errorf("got %s, want %s", got, row.want)
			}
		})
	}
}
