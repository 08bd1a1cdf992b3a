package address_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// spellings maps an address to how it prints.
var spellings = map[string]string{
	`a.b`:                           `a.b`,
	`resource.a.b[ 1 ]`:             `a.b[1]`,
	`data.a.b["0"]`:                 `data.a.b["0"]`,
	`ephemeral.a.é-b`:               `ephemeral.a.é-b`,
	`module.a["k.\"]"].module.n[0]`: `module.a["k.\"]"].module.n[0]`,
	`a.b["$${x}%%{y}\n\\\u0007😀"]`:  `a.b["$${x}%%{y}\n\\\u0007😀"]`,
	`resource.data.b`:               `resource.data.b`,
	`resource.var.b`:                `resource.var.b`,
}

func parse(t *testing.T, text string) address.Address {
	t.Helper()
	parsed, err := address.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestSpellings(t *testing.T) {
	for text, want := range spellings {
		if got := parse(t, text).String(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"": "TYPE.NAME", "a": "TYPE.NAME", "data.a": "TYPE.NAME", "var.a": "TYPE.NAME", "a.b.c": "ends at", "a.b[0][1]": "ends at",
		"a.b[k]": "shell", "a.b[1.5]": "whole number", "a.b[-1]": "whole number", `a.b["${x}"]`: "quoted string",
	} {
		if _, err := address.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestIndicesSortAsNumbers(t *testing.T) {
	sorted := []address.Address{parse(t, "a.b"), parse(t, "a.b[2]"), parse(t, "a.b[10]"), parse(t, `a.b["1"]`), parse(t, "module.a.a.a")}
	if !slices.IsSortedFunc(sorted, address.Address.Compare) {
		t.Errorf("%v is not taken as sorted", sorted)
	}
}

func TestDerivedAddressesLeaveTheOriginal(t *testing.T) {
	original := parse(t, "module.m[0].a.b[1]")
	derived := []address.Address{original.Static(), original.WithKey(address.AnyKey), original.Parent().Join(address.Call("n")), original}
	for i, want := range []string{"module.m.a.b", "module.m[0].a.b[*]", "module.m[0].module.n", "module.m[0].a.b[1]"} {
		if derived[i].String() != want {
			t.Errorf("got %s, want %s", derived[i], want)
		}
	}
}

func FuzzParseRoundTrip(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := address.Parse(text); err == nil && !parse(t, parsed.String()).Equal(parsed) {
			t.Errorf("%q prints as %s, which is another address", text, parsed)
		}
	})
}

func FuzzKeyRoundTrip(f *testing.F) {
	for _, key := range []string{"", "${", "$${", "$$${a}", "%%{", "$%{", "$", "\\${", "\x00\u2028\U000e0001", strings.Repeat("${a}", 30)} {
		f.Add(key)
	}
	f.Fuzz(func(t *testing.T, key string) {
		want := address.Address{{Type: "a", Name: "b", Key: address.Named(cty.NormalizeString(strings.ToValidUTF8(key, "")))}}
		if strings.Count(key, "{") <= 64 && !parse(t, want.String()).Equal(want) {
			t.Errorf("%q prints as %s, which has another key", key, want)
		}
	})
}
