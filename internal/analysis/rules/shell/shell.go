// Package shell tells which files a command line writes. It parses, and never runs anything.
package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
)

// Limits, past which a command counts as unreadable. The size also bounds the parser's recursion.
const (
	maxScriptSize = 32 << 10
	maxWordSize   = maxScriptSize
	maxDepth      = 200
	maxSteps      = 5000
)

// Command is a program and its arguments, any of which may have unknown parts.
type Command struct {
	Args []*term.Term
	// Dir is the working directory, or nil.
	Dir *term.Term
	Env map[string]*term.Term
	// IsRooted tells the paths that do not depend on the working directory.
	IsRooted func(*term.Term) bool
}

// Write is a file that a command leaves behind.
type Write struct {
	// Path is relative to where Dir is, unless it is rooted.
	Path *term.Term
	// Sometimes is set if the write hangs on a test, which is usually that the file is missing.
	Sometimes bool
	// PrivateKey is set if the file holds one.
	PrivateKey bool
}

// Effects is what a command does to files.
type Effects struct {
	Writes []Write
	// Opaque is set if it may write other files too.
	Opaque bool
}

// Read returns the effects of a command.
func Read(command Command) Effects {
	r := &reader{isRooted: command.IsRooted}
	start := &state{reader: r, dir: ".", vars: map[string]string{"HOME": "~"}}
	for name, value := range command.Env {
		start.vars[name] = r.unknown.Text(value)
	}
	if command.Dir != nil {
		start.dir = r.unknown.Text(command.Dir)
	}
	args := make([]string, len(command.Args))
	for i, arg := range command.Args {
		args[i] = r.unknown.Text(arg)
	}
	start.run(args)
	return r.Effects
}

// lost is in each word whose value only the running shell knows.
const lost = "\x00"

// reader collects the effects of one command.
type reader struct {
	Effects
	unknown      term.StandIns
	isRooted     func(*term.Term) bool
	depth, steps int
}

// state is that of one shell process.
type state struct {
	*reader
	dir       string
	vars      map[string]string
	sometimes bool
}

func (s *state) subshell() *state {
	s.steps += len(s.vars) / 16
	return &state{s.reader, s.dir, maps.Clone(s.vars), s.sometimes}
}

// within runs a step unless a limit is passed.
func (r *reader) within(step func()) {
	if r.steps++; r.steps > maxSteps || r.depth >= maxDepth {
		r.Opaque = true
		return
	}
	r.depth++
	step()
	r.depth--
}

func (s *state) script(text string) {
	if s.steps += len(text) / 64; len(text) > maxScriptSize || strings.Contains(text, lost) {
		s.Opaque = true
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		s.Opaque = true
		return
	}
	s.statements(file.Stmts)
}

// locate returns a path as seen from where the command started.
func (s *state) locate(name string) string {
	if s.dir == "." || s.isRooted(s.unknown.Term(name)) {
		return name
	}
	if len(s.dir)+len(name) > maxWordSize {
		return lost
	}
	return s.dir + "/" + name
}

func (s *state) write(name string, how Write) {
	if name == "" || name == "-" || strings.HasPrefix(name, "/dev/") {
		return
	}
	if name = s.locate(name); strings.Contains(name, lost) {
		s.Opaque = true
		return
	}
	how.Path, how.Sometimes = s.unknown.Term(name), how.Sometimes || s.sometimes
	s.Writes = append(s.Writes, how)
}

// remove forgets what has been written to a file, and returns whether that was a private key.
func (s *state) remove(name string) (privateKey bool) {
	s.steps += len(s.Writes) / 16
	name = path.Clean(s.locate(name))
	s.Writes = slices.DeleteFunc(s.Writes, func(w Write) bool {
		gone := !s.sometimes && path.Clean(s.unknown.Text(w.Path)) == name
		privateKey = privateKey || (gone && w.PrivateKey)
		return gone
	})
	return privateKey
}

// absoluteDir returns the working directory in a form that a later cd leaves alone.
func (s *state) absoluteDir() string {
	return s.unknown.Text(term.NewCall("abspath", s.unknown.Term(s.dir)))
}
