package references

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Suite is the tests and mocks of one module.
type Suite struct {
	Tests []*Test
	// Unread are the folders of tests or mocks that could not be listed.
	Unread []string
}

// Test is a test file or a mock file. A query file, which also uses the module's names from outside it, is a test without runs.
type Test struct {
	*config.File
	// Runs are those that the file's other blocks apply to. For a mock file, they are the runs of the tests that use it.
	Runs []*TestRun
}

// TestRun is a run block.
type TestRun struct {
	// Block is nil for the run that stands in where a file has none.
	Block *config.Block
	// File holds the block.
	File *config.File
	// Dir is the directory of the module under test, or "" if that module is remote.
	Dir string
}

// RunsOf returns the runs that one of the file's top-level blocks applies to.
func (t *Test) RunsOf(block *config.Block) []*TestRun {
	if at := slices.IndexFunc(t.Runs, func(run *TestRun) bool { return run.Block == block }); at >= 0 {
		return t.Runs[at : at+1]
	}
	return t.Runs
}

// DirsOf returns the directories of the local modules whose names one of the file's top-level blocks uses.
func (t *Test) DirsOf(block *config.Block) []string {
	var dirs []string
	for _, run := range t.RunsOf(block) {
		if run.Dir != "" && !slices.Contains(dirs, run.Dir) {
			dirs = append(dirs, run.Dir)
		}
	}
	return dirs
}

// LoadSuite reads the tests and mocks of the module in dir.
func LoadSuite(tree *source.Tree, dir string) *Suite {
	s := &Suite{}
	paths := s.list(tree, dir, 0)
	mocks := map[string]*Test{}
	addMock := func(path string, runs []*TestRun) {
		if mocks[path] == nil {
			mocks[path] = &Test{File: config.ParseFile(tree.File(path))}
			s.Tests = append(s.Tests, mocks[path])
		}
		mocks[path].Runs = append(mocks[path].Runs, runs...)
	}
	for _, path := range paths {
		if config.IsTest(path) || config.IsQuery(path) {
			test := newTest(tree, dir, tree.File(path))
			s.Tests = append(s.Tests, test)
			for _, mock := range s.mocksOf(tree, dir, test) {
				addMock(mock, test.Runs)
			}
		}
	}
	for _, path := range paths {
		if config.IsMock(path) && mocks[path] == nil {
			addMock(path, []*TestRun{{Dir: dir}})
		}
	}
	return s
}

// newTest parses a test file of the module in dir.
func newTest(tree *source.Tree, dir string, src *source.File) *Test {
	test := &Test{File: config.ParseFile(src)}
	for _, block := range test.Body.Blocks {
		if block.Type != "run" {
			continue
		}
		run := &TestRun{block, test.File, dir}
		if from, named := block.Block("module").Attr("source").ConstantString(); named && config.IsLocalSource(from) {
			run.Dir = tree.Resolve(filepath.Join(dir, from))
		} else if named {
			run.Dir = ""
		}
		test.Runs = append(test.Runs, run)
	}
	if len(test.Runs) == 0 {
		test.Runs = []*TestRun{{File: test.File, Dir: dir}}
	}
	return test
}

// maxTestDepth bounds the search below a folder of tests.
const maxTestDepth = 4

// list returns the test and mock files in dir and below it. Any folder may be given as -test-directory, so it looks into
// each one that is no module, and goes further down where the name speaks of tests.
func (s *Suite) list(tree *source.Tree, dir string, depth int) []string {
	var paths []string
	for _, entry := range s.entries(tree, dir) {
		if name := entry.Name; config.IsTest(name) || config.IsMock(name) || (depth == 0 && config.IsQuery(name)) {
			paths = append(paths, filepath.Join(dir, name))
			continue
		}
		if depth >= maxTestDepth {
			continue
		}
		path := filepath.Join(dir, entry.Name)
		if entry.Kind == source.Link {
			entry.Kind, _ = tree.Kind(path)
		}
		switch {
		case entry.Kind != source.Directory || strings.HasPrefix(entry.Name, "."):
		case depth == 0 && entry.Name == "tests":
			paths = append(paths, s.list(tree, path, 1)...)
		case isModule(tree, path):
		case depth > 0 || strings.Contains(entry.Name, "test"):
			paths = append(paths, s.list(tree, path, depth+1)...)
		default:
			// That such a folder cannot be listed is no sign of tests in it.
			paths = append(paths, new(Suite).list(tree, path, maxTestDepth)...)
		}
	}
	return paths
}

func isModule(tree *source.Tree, dir string) bool {
	entries, _ := tree.Dir(dir)
	return slices.ContainsFunc(entries, func(entry source.Entry) bool { return config.IsConfig(entry.Name) })
}

func (s *Suite) entries(tree *source.Tree, dir string) []source.Entry {
	entries, err := tree.Dir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.Unread = append(s.Unread, dir)
	}
	return entries
}

// mocksOf returns the files that a test's mock providers load. A source is relative to the module, wherever the test is.
func (s *Suite) mocksOf(tree *source.Tree, dir string, test *Test) []string {
	var paths []string
	for _, block := range test.Body.Blocks {
		from, named := block.Attr("source").ConstantString()
		if block.Type != "mock_provider" || !named {
			continue
		}
		if !filepath.IsAbs(from) {
			from = filepath.Join(dir, from)
		}
		if config.IsMock(from) {
			paths = append(paths, from)
			continue
		}
		for _, entry := range s.entries(tree, from) {
			if config.IsMock(entry.Name) {
				paths = append(paths, filepath.Join(from, entry.Name))
			}
		}
	}
	return paths
}
