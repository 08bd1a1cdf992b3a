package term_test

import (
	"strings"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
)

func TestSoundsSecret(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "password db_password DB_PASSWORD password2 apiKey api-key authToken tokens client_secret db_pass dbPass pwd private_key_pem kubeconfig",
		false: "secret_name secret_arn secrets token_ttl password_length creation_token bypass key public_key kms_key_id name 7 _ é",
	} {
		for name := range strings.FieldsSeq(names) {
			if term.SoundsSecret(name) != want {
				t.Errorf("SoundsSecret(%q) is not %t", name, want)
			}
		}
	}
}

func TestDisplaySource(t *testing.T) {
	for text, want := range map[string]string{
		`concat([{ name = "ci", token = "a\"b" }], var.x)`: `concat([{ name = "ci", token = (sensitive) }], var.x)`,
		`"password": "hunter2",`:                           `"password": (sensitive),`,
		`password = "hunter2`:                              `password = (sensitive)`,
		`tokens = ["a", "b"]`:                              `tokens = (sensitive)`,
		`password = var.password`:                          `password = var.password`,
		`secret_name = "db"`:                               `secret_name = "db"`,
	} {
		if got := term.DisplaySource(text); got != want {
			t.Errorf("%s shows as %s, want %s", text, got, want)
		}
	}
}
