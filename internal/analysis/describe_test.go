package analysis_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfls-ext/tfls-ext/internal/analysis"
	"github.com/tfls-ext/tfls-ext/internal/analysis/describe"
	"github.com/tfls-ext/tfls-ext/internal/realpath"
	"github.com/tfls-ext/tfls-ext/internal/testtool"
)

// viewed is a workspace that a test looks at as an editor would.
type viewed struct {
	testing.TB
	*analysis.Snapshot
	dir string
}

func view(t testing.TB, archive string) viewed {
	dir := realpath.Of(t.TempDir())
	for _, file := range txtar.Parse([]byte(archive)).Files {
		testtool.WriteFiles(t, dir, map[string]string{file.Name: string(file.Data)})
	}
	snapshot, err := analysis.Open(t.Context(), analysis.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return viewed{t, snapshot, dir}
}

func (v viewed) hoverAt(name string, offset int) string {
	description, err := v.Describe(v.Context(), v.File(filepath.Join(v.dir, name)).Range(offset, offset))
	if err != nil {
		v.Fatal(err)
	}
	if description == nil {
		return ""
	}
	return describe.Text(description.Title, description.Sections)
}

func (v viewed) checkHover(name, text, want string) {
	v.Helper()
	got := v.hoverAt(name, strings.Index(v.File(filepath.Join(v.dir, name)).Text, text))
	if diff := cmp.Diff(strings.TrimSpace(want), strings.TrimSpace(got)); diff != "" {
		v.Errorf("at %s:\n%s", text, diff)
	}
}

func (v viewed) hints(name string) (lines []string) {
	file := v.File(filepath.Join(v.dir, name))
	hints, err := v.Hints(v.Context(), file.Range(0, len(file.Text)))
	if err != nil {
		v.Fatal(err)
	}
	for _, hint := range hints {
		lines = append(lines, hint.At.Text()+" ‹"+hint.Label+"›")
	}
	return lines
}

const queues = `
-- main.tf --
variable "env" {}
variable "team" {}
variable "names" { default = ["a", "b"] }
locals {
  prefix = "${var.env}-q"
}
provider "aws" {
  region              = "eu-west-1"
  allowed_account_ids = ["111111111111"]
}
resource "aws_iam_role" "r" {
  for_each    = toset(var.names)
  name        = "${local.prefix}-${each.key}"
  path        = "/"
  description = upper(each.key)
}
resource "aws_iam_user" "literal" {
  count = 1
  name  = "x"
}
resource "aws_iam_user" "unknown" {
  count = length(var.team)
  name  = "${var.team}-x"
}
module "log" {
  source = "./log"
  name   = aws_iam_role.r["a"].name
}
-- log/main.tf --
variable "name" {}
resource "aws_cloudwatch_log_group" "this" {
  name = "/${var.name}"
}
output "path" { value = aws_cloudwatch_log_group.this.name }
-- dev.tfvars --
env   = "dev"
names = ["a"]
-- prod.tfvars --
env = "prod"
`

func TestHover(t *testing.T) {
	v := view(t, queues)
	role := `
aws_iam_role.r

In dev
  1 instance
  aws_iam_role.r["a"]
    identity: name = "dev-q-a"
    within: account "111111111111"
    import ID: "dev-q-a"
    description = "A"

In prod
  2 instances
  aws_iam_role.r["a"]
    identity: name = "prod-q-a"
    within: account "111111111111"
    import ID: "prod-q-a"
    description = "A"
  aws_iam_role.r["b"]
    identity: name = "prod-q-b"
    within: account "111111111111"
    import ID: "prod-q-b"
    description = "B"`
	v.checkHover("main.tf", `"aws_iam_role"`, role)
	v.checkHover("main.tf", `r["a"].name`, role)
	for _, at := range []string{"prefix =", "local.prefix"} {
		v.checkHover("main.tf", at, "local.prefix\n\nIn dev\n  local.prefix = \"dev-q\"\n\nIn prod\n  local.prefix = \"prod-q\"")
	}
	v.checkHover("main.tf", `"team"`, "var.team\n\nIn dev and prod\n  var.team is not known: no var file sets it, and it has no default")
	v.checkHover("main.tf", "var.names", `
var.names

In dev
  var.names = ["a"], from dev.tfvars:2

In prod
  var.names = ["a", "b"], its default`)
	v.checkHover("main.tf", `module "log"`, `
module.log

In dev
  module.log
    name = "dev-q-a"
    output path = "/dev-q-a"

In prod
  module.log
    name = "prod-q-a"
    output path = "/prod-q-a"`)
	v.checkHover("log/main.tf", "var.name", `
var.name

In dev
  module.log: var.name = "dev-q-a", from main.tf:27

In prod
  module.log: var.name = "prod-q-a", from main.tf:27`)
	v.checkHover("main.tf", "region", "")
	v.checkHover("dev.tfvars", "env", "")
}

func TestHints(t *testing.T) {
	want := []string{
		"for_each    = toset(var.names) ‹1 to 2 instances›",
		`name        = "${local.prefix}-${each.key}" ‹= "dev-q-a", "prod-q-a", "prod-q-b"›`,
	}
	if diff := cmp.Diff(want, view(t, queues).hints("main.tf")); diff != "" {
		t.Error(diff)
	}
}

func manyCallers(t testing.TB) viewed {
	archive := "-- lib/main.tf --\nvariable \"n\" {}\nresource \"aws_iam_role\" \"r\" {\n  name = var.n\n}\n"
	for i := range 100 {
		archive += fmt.Sprintf("-- r%02d/main.tf --\nmodule \"m\" {\n  source = \"../lib\"\n  n = \"r%[1]d\"\n}\n", i)
	}
	return view(t, archive)
}

func TestManyCallersAreCapped(t *testing.T) {
	v := manyCallers(t)
	if diff := cmp.Diff([]string{`name = var.n ‹= "r0", "r1", "r2", …›`}, v.hints("lib/main.tf")); diff != "" {
		t.Error(diff)
	}
	if got := v.hoverAt("lib/main.tf", 0); !strings.HasSuffix(got, "Not shown: 8 more deployments and 88 more roots\n") {
		t.Error(got)
	}
}

func BenchmarkHintsWithManyCallers(b *testing.B) {
	v := manyCallers(b)
	v.hints("lib/main.tf")
	for b.Loop() {
		v.hints("lib/main.tf")
	}
}

func TestNoHoverOrHintShowsASecret(t *testing.T) {
	v := view(t, `
-- main.tf --
variable "env" { default = "prod" }
variable "marked" {
  default   = "SECRET1"
  sensitive = true
}
variable "plain" {}
variable "users" { default = [{ name = "ann", pw = "SECRET3" }] }
variable "unmarked" { default = "SECRET4" }
locals {
  wrapped = "x-${var.plain}"
  db      = { host = "h", pw = "SECRET5" }
  derived = lower(var.plain)
  config  = { api_token = "SECRET6", size = 1 }
}
module "callee" {
  source = "./middle"
  passed = local.wrapped
  open   = var.marked
}
module "each" {
  source   = "./leaf"
  for_each = { for user in var.users : user.name => user }
  hidden   = each.value.pw
}
module "field" {
  source = "./leaf"
  hidden = local.db.pw
}
module "literal" {
  source = "./middle"
  passed = "SECRET7"
  open   = "${var.env}-open"
}
resource "aws_efs_file_system" "fs" {
  creation_token = var.env
}
resource "aws_db_instance" "db" {
  identifier = "${var.env}-db"
  password   = var.unmarked
  username   = local.derived
}
-- middle/main.tf --
variable "passed" {}
variable "open" {}
module "leaf" {
  source = "../leaf"
  hidden = var.passed
}
resource "aws_iam_user" "u" {
  name = "${var.open}-${var.passed}"
}
resource "aws_iam_role" "r" {
  name = var.open
}
output "o" { value = [var.open, var.passed] }
-- leaf/main.tf --
variable "hidden" { sensitive = true }
resource "aws_iam_group" "g" {
  name = var.hidden
}
-- terraform.tfvars --
plain = "SECRET2"
`)
	var all strings.Builder
	for _, name := range []string{"main.tf", "middle/main.tf", "leaf/main.tf", "terraform.tfvars"} {
		fmt.Fprintln(&all, v.hints(name))
		for offset := 0; offset < len(v.File(filepath.Join(v.dir, name)).Text); offset += 2 {
			all.WriteString(v.hoverAt(name, offset))
		}
	}
	for _, subject := range []string{"aws_db_instance.db", "module.callee.aws_iam_user.u", "module.each.aws_iam_group.g", "module.literal", "local.derived"} {
		text, err := v.Explain(t.Context(), v.dir, subject)
		if err != nil {
			t.Fatal(err)
		}
		all.WriteString(text)
	}
	for line := range strings.Lines(all.String()) {
		if strings.Contains(strings.ToUpper(line), "SECRET") {
			t.Fatalf("a secret is shown: %s", line)
		}
	}
	for _, harmless := range []string{`"prod-db"`, `"prod-open"`, `module.each["ann"]`, `{ host = "h", pw = (sensitive) }`} {
		if !strings.Contains(all.String(), harmless) {
			t.Errorf("%s is never shown", harmless)
		}
	}
}

func TestBaselineLabel(t *testing.T) {
	v := view(t, "-- a/main.tf --\n-- a/terraform.tfstate --\n{\"version\": 4}\n-- b/main.tf --\n")
	for name, want := range map[string]string{"a/main.tf": "a/terraform.tfstate", "b/main.tf": "none", "c/notes.txt": "none"} {
		if got, err := v.Baseline(t.Context(), filepath.Join(v.dir, name)); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}
