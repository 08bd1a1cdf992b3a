package main

import (
	"archive/zip"
	"io/fs"
	"strings"
	"testing"
)

// The tests in internal/editortest build and run a real release, but only for their own platform.

func TestWindowsArchive(t *testing.T) {
	t.Chdir("../..")
	windows := platform{"windows", "arm64"}
	file, err := release{version: "1.2.0", out: t.TempDir()}.writeArchive(windows, entry{name: windows.program(), data: []byte("MZ")}, "")
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = archive.Close() })
	for name, start := range map[string]string{"tfls-ext.exe": "MZ", "docs/editors.md": "# Editors", "testdata/demo/main.tf": "locals"} {
		text, err := fs.ReadFile(archive, "tfls-ext_1.2.0_windows_arm64/"+name)
		if err != nil || !strings.HasPrefix(string(text), start) {
			t.Errorf("%s: got %.20q, %v; want it to start with %q", name, text, err, start)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for _, test := range []struct{ version, platforms, want string }{
		{"1.2", "linux/amd64", `version "1.2"`},
		{"1.2.0", "linux/amd64 linux/mips", `platform "linux/mips"`},
		{"1.2.0", "", "at least one platform"},
	} {
		err := release{version: test.version, out: t.TempDir()}.build(strings.Fields(test.platforms))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
