package catalog_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
)

func builtinTypes() []*catalog.Type {
	var types []*catalog.Type
	for _, name := range catalog.Builtin().Names() {
		types = append(types, catalog.Builtin().Lookup(name))
	}
	return types
}

func TestEveryRowParsesAndIsListedOnce(t *testing.T) {
	files, _ := filepath.Glob("data/*.tsv")
	var names []string
	for _, file := range files {
		table, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for row := range strings.Lines(string(table)) {
			if strings.HasPrefix(row, "#") {
				continue
			}
			facts, err := catalog.ParseRow(strings.TrimRight(row, "\r\n"))
			if err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			names = append(names, facts.Name)
		}
	}
	slices.Sort(names)
	if got := catalog.Builtin().Names(); len(got) == 0 || !slices.Equal(got, names) {
		t.Errorf("%d rows give %d types: one is listed twice", len(names), len(got))
	}
}

func TestAliasesCompareAlike(t *testing.T) {
	for _, alias := range builtinTypes() {
		target := catalog.Builtin().Lookup(alias.Namespace)
		if target == nil || target.Namespace != target.Name {
			t.Errorf("%s: %s is no type with a namespace of its own", alias.Name, alias.Namespace)
			continue
		}
		// Parts that are folded differently would hide collisions between the two types.
		alike := func(a, b catalog.Part) bool {
			return a.IgnoreCase == b.IgnoreCase && a.DNS == b.DNS && a.Parent == b.Parent
		}
		if alias.Scope != target.Scope || !slices.EqualFunc(alias.Key, target.Key, alike) {
			t.Errorf("%s: key or scope differs from that of %s", alias.Name, target.Name)
		}
	}
}

func TestRowsAreConsistent(t *testing.T) {
	for _, facts := range builtinTypes() {
		oneOf := 0
		for _, part := range facts.Key {
			if part.OneOf {
				oneOf++
			}
			if part.HasDefault && (part.Optional || part.OneOf) {
				t.Errorf("%s: %s has two meanings when unset", facts.Name, part.Path)
			}
		}
		if oneOf == 1 {
			t.Errorf("%s: oneof needs several parts", facts.Name)
		}
		if facts.NoKey && facts.Duplicate != catalog.Unknown {
			t.Errorf("%s: without a key there is no duplicate", facts.Name)
		}
		if facts.OverwriteIf != "" && facts.Duplicate != catalog.Fails {
			t.Errorf("%s: overwrite-if is for types that fail", facts.Name)
		}
		for attribute, source := range facts.Copies {
			if facts.Copies[source] != "" {
				t.Errorf("%s: %s copies a copy", facts.Name, attribute)
			}
		}
	}
}

func TestDeclaredTypesWin(t *testing.T) {
	builtin := catalog.Builtin()
	extended := builtin.With([]*catalog.Type{
		{Name: "aws_instance", Key: []catalog.Part{{Path: "tags.Name"}}},
		{Name: "acme_widget", Key: []catalog.Part{{Path: "zone", Default: "a", HasDefault: true}}},
	})
	if extended.Lookup("aws_instance").NoKey || extended.Lookup("aws_iam_role") == nil {
		t.Error("a declared type must replace its built-in row, and no other")
	}
	if !builtin.Lookup("aws_instance").NoKey || builtin.Lookup("acme_widget") != nil {
		t.Error("With changed its receiver")
	}
	widget := extended.Lookup("acme_widget")
	if zone, _ := widget.Default("zone"); zone != "a" || widget.Provider != "acme" || widget.Namespace != "acme_widget" {
		t.Errorf("got %+v", widget)
	}
}
