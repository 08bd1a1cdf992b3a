package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/lsp/lsptest"
)

const planted = "pl4nted"

const readsSecrets = `variable "token" {
  sensitive = true
}

variable "tokens" {
  sensitive = true
}

locals {
  secret  = "x-${var.token}"
  outside = trimspace(file("../outside.txt"))
  linked  = trimspace(file("link.txt"))
}

resource "aws_sqs_queue" "a" {
  name = local.secret
}

resource "aws_sqs_queue" "b" {
  name = local.secret
}

resource "aws_sns_topic" "a" {
  name = "${local.outside}${local.linked}"
}

resource "aws_sns_topic" "b" {
  name = "${local.outside}${local.linked}"
}

resource "aws_iam_user" "secret" {
  count = length(var.tokens)
  name  = var.tokens[count.index]
}

variable "stored" {}

resource "aws_ssm_parameter" "stored" {
  count = length(var.stored)
  value = var.stored[count.index]
}

resource "aws_db_instance" "renamed" {
  identifier = "orders"
}
`

const stateWithSecrets = `{"version": 4, "resources": [
  {"mode": "managed", "type": "aws_db_instance", "name": "old", "instances": [{"attributes": {"identifier": "orders", "password": "pl4nted-db"}}]},
  {"mode": "managed", "type": "aws_ssm_parameter", "name": "stored", "instances": [
    {"index_key": 0, "attributes": {"value": "pl4nted-value"}, "sensitive_attributes": [[{"type": "get_attr", "value": "value"}]]}]},
  {"mode": "managed", "type": "aws_iam_user", "name": "secret", "instances": [
    {"index_key": 0, "attributes": {"name": "pl4nted-2"}}, {"index_key": 1, "attributes": {"name": "pl4nted-1"}}]}]}`

// TestSecretsStayOut plants a secret in sensitive variables, in state and outside the workspace, and then uses every feature.
func TestSecretsStayOut(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, terraform)
	s.write(map[string]string{
		"main.tf": readsSecrets, "terraform.tfstate": stateWithSecrets, "../outside.txt": planted + "-outside",
		"terraform.tfvars": "token = \"pl4nted-token\"\ntokens = [\"pl4nted-1\", \"pl4nted-2\"]\n",
	})
	must(t, os.Symlink(filepath.Join("..", "outside.txt"), s.path("link.txt")))
	seen := commandOutput(s)
	maps.Copy(seen, editorOutput(s))
	for what, text := range seen {
		if strings.Contains(text, planted) {
			t.Errorf("%s shows a secret:\n%s", what, text)
		}
	}
	for what, want := range map[string]string{"check": "aws_sns_topic.b", "hover on local.secret": "sensitive", "fix --unsafe --diff": "aws_db_instance.old", "log": "starting"} {
		if !strings.Contains(seen[what], want) {
			t.Errorf("%s lacks %q, so the test does not reach it:\n%s", what, want, seen[what])
		}
	}
}

func commandOutput(s *sandbox) map[string]string {
	seen := map[string]string{}
	commands := []string{"check", "check --format json", "check --format sarif", "check --format github", "fix --unsafe --diff", "import --all --diff", "explain var.token"}
	for _, block := range []string{"aws_sqs_queue.a", "aws_sns_topic.a", "aws_iam_user.secret", "aws_ssm_parameter.stored", "aws_db_instance.renamed"} {
		commands = append(commands, "explain "+block, "for-each --diff "+block, "import --diff "+block)
	}
	for _, command := range commands {
		got := s.cli(strings.Fields(command)...)
		seen[command] = got.stdout + got.stderr
	}
	return seen
}

func editorOutput(s *sandbox) map[string]string {
	seen, path, logPath := map[string]string{}, s.path("main.tf"), filepath.Join(s.t.TempDir(), "log")
	client := lsptest.Start(s.t, lsptest.Options{Folders: []string{s.work}, Serve: s.server("--log-file", logPath)})
	client.Open(path)
	client.Diagnostics(path)
	for _, text := range []string{"local.secret", "local.outside", "local.linked", "var.token", "var.tokens", `"aws_sqs_queue"`, `"aws_sns_topic"`, `"aws_iam_user"`, `"aws_ssm_parameter"`, `"aws_db_instance"`} {
		seen["hover on "+text] = client.Hover(path, text)
		for _, action := range client.Actions(path, text) {
			var resolved json.RawMessage
			err := client.Call("codeAction/resolve", action, &resolved)
			seen[text+": "+action.Title] = fmt.Sprint(action.Title, string(resolved), err)
		}
	}
	seen["hints"] = strings.Join(client.Hints(path), "\n")
	seen["messages"] = fmt.Sprint(client.Shown(), client.Diagnostics(path))
	log, err := os.ReadFile(logPath)
	must(s.t, err)
	seen["log"] = string(log)
	return seen
}
