package analysis_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfls-ext/tfls-ext/internal/analysis"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// FuzzEdits follows any text to its findings, hovers and edits. Nothing may panic, and an edit is refused or parses.
// A refusal by the proof fails too: the refactoring should have written something right, or have refused by itself.
func FuzzEdits(f *testing.F) {
	cases, _ := filepath.Glob("../../testdata/cases/*/*.txtar")
	for _, path := range cases {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			if file.Name == "main.tf" && len(file.Data) < 1500 {
				f.Add(string(file.Data))
			}
		}
	}
	dir := f.TempDir()
	path := filepath.Join(dir, "main.tf")
	empty, err := analysis.Open(f.Context(), analysis.Options{Dir: dir})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := empty.WithBuffer(path, text)
		report, err := s.Check(t.Context(), nil)
		if err != nil || len(report.Notes) > 0 {
			t.Fatal(err, report)
		}
		file := s.File(path)
		if _, err := s.Hints(t.Context(), file.Range(0, len(file.Text))); err != nil {
			t.Fatal(err)
		}
		blocks := config.ParseFile(file).Body.Blocks
		for _, block := range blocks[:min(len(blocks), 8)] {
			at := file.Range(block.Header.End-1, block.Header.End-1)
			_, describeErr := s.Describe(t.Context(), at)
			actions, err := s.Actions(t.Context(), at)
			if err = errors.Join(err, describeErr); err != nil {
				t.Fatal(err)
			}
			for _, action := range actions {
				change, err := s.Resolve(t.Context(), action)
				wantSound(t, action.Title, change, err)
			}
			change, err := s.Rename(t.Context(), at, "renamed")
			wantSound(t, "rename", change, err)
		}
	})
}

func wantSound(t *testing.T, title string, change *analysis.Change, err error) {
	t.Helper()
	if refusal := new(*analysis.Refusal); errors.As(err, refusal) {
		if (*refusal).ByProof {
			t.Fatalf("%s: %v", title, err)
		}
		return
	} else if err != nil {
		t.Fatalf("%s: %v", title, err)
	}
	for _, file := range change.Files {
		if after := config.ParseFile(source.NewFile(file.Before.Path, file.After)); len(after.Problems) > len(config.ParseFile(file.Before).Problems) && !file.Before.Missing() {
			t.Fatalf("%s gives %s\n%s", title, after.Problems[0].Message, file.After)
		}
	}
}
