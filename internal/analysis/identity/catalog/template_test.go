package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
)

const everyForm = "a|b:{@account}/{x.y|last}[ {z}]"

func TestParseTemplate(t *testing.T) {
	got, err := catalog.ParseTemplate(everyForm)
	if err != nil {
		t.Fatal(err)
	}
	want := catalog.Template{
		{Text: "a|b:"}, {Provider: "account"}, {Text: "/"}, {Arg: "x.y", Filter: "last"},
		{Optional: catalog.Template{{Text: " "}, {Arg: "z"}}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if args := got.Args(); !slices.Equal(args, []string{"x.y", "z"}) {
		t.Errorf("arguments: %q", args)
	}
}

var badTemplates = map[string]string{
	"":           "empty",
	"{a":         `"{" is not closed`,
	"[{a}":       `"[" is not closed`,
	"a}":         `"}" closes nothing`,
	"{}":         `"" is not an argument`,
	"{a..b}":     `"a..b" is not an argument`,
	"{a|upper}":  `unknown filter "upper"`,
	"{@planet}":  `unknown provider setting "planet"`,
	"[x]":        "holds no argument",
	"[{a}[{b}]]": "do not nest",
}

func TestParseTemplateNamesTheFault(t *testing.T) {
	for input, want := range badTemplates {
		if _, err := catalog.ParseTemplate(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", input, err, want)
		}
	}
}

func FuzzParseTemplate(f *testing.F) {
	f.Add(everyForm)
	for input := range badTemplates {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		template, err := catalog.ParseTemplate(input)
		if err == nil && template.String() != input {
			t.Errorf("%q is printed as %q", input, template)
		}
	})
}
