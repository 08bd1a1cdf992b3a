package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (s *state) statements(list []*syntax.Stmt) {
	for _, stmt := range list {
		s.within(func() {
			for _, redirect := range stmt.Redirs {
				s.redirect(redirect)
			}
			s.command(stmt.Cmd)
		})
	}
}

var writingRedirects = []syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}

func (s *state) redirect(redirect *syntax.Redirect) {
	if slices.Contains(writingRedirects, redirect.Op) {
		s.write(s.word(redirect.Word), Write{})
	}
}

func (s *state) command(command syntax.Command) {
	switch c := command.(type) {
	case nil, *syntax.TestClause, *syntax.ArithmCmd, *syntax.FuncDecl:
	case *syntax.CallExpr:
		s.call(c)
	case *syntax.DeclClause:
		s.assign(c.Args)
	case *syntax.Block:
		s.statements(c.Stmts)
	case *syntax.Subshell:
		s.subshell().statements(c.Stmts)
	case *syntax.BinaryCmd:
		s.binary(c)
	case *syntax.IfClause:
		s.statements(c.Cond)
		for branch := c; branch != nil; branch = branch.Else {
			s.perhaps(branch.Then...)
		}
	case *syntax.CaseClause:
		for _, item := range c.Items {
			s.perhaps(item.Stmts...)
		}
	case *syntax.WhileClause:
		s.statements(c.Cond)
		s.perhaps(c.Do...)
	case *syntax.ForClause:
		s.loop(c)
	default:
		s.Opaque = true
	}
}

func (s *state) binary(c *syntax.BinaryCmd) {
	switch {
	case c.Op == syntax.Pipe || c.Op == syntax.PipeAll:
		s.subshell().statements([]*syntax.Stmt{c.X})
		s.subshell().statements([]*syntax.Stmt{c.Y})
	case c.Op == syntax.OrStmt || startsWithTest(c.X):
		s.statements([]*syntax.Stmt{c.X})
		s.perhaps(c.Y)
	default:
		s.statements([]*syntax.Stmt{c.X, c.Y})
	}
}

func startsWithTest(stmt *syntax.Stmt) bool {
	for range maxDepth {
		switch c := stmt.Cmd.(type) {
		case *syntax.TestClause:
			return true
		case *syntax.CallExpr:
			return len(c.Args) > 0 && (c.Args[0].Lit() == "[" || c.Args[0].Lit() == "test")
		case *syntax.BinaryCmd:
			stmt = c.X
		default:
			return false
		}
	}
	return false
}

// perhaps reads statements that may not run. What they change is not known afterwards.
func (s *state) perhaps(list ...*syntax.Stmt) {
	branch := s.subshell()
	branch.sometimes = true
	branch.statements(list)
	if branch.dir != s.dir {
		s.dir = lost
	}
	for name, value := range branch.vars {
		if s.vars[name] != value {
			s.vars[name] = lost
		}
	}
}

func (s *state) loop(c *syntax.ForClause) {
	words, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		s.perhaps(c.Do...)
		return
	}
	for _, item := range words.Items {
		s.vars[words.Name.Value] = s.word(item)
		s.statements(c.Do)
	}
}

func (s *state) call(c *syntax.CallExpr) {
	if len(c.Args) == 0 {
		s.assign(c.Assigns)
		return
	}
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = s.word(arg)
	}
	if len(c.Assigns) > 0 {
		s = s.subshell()
		s.assign(c.Assigns)
	}
	s.run(args)
}

func (s *state) assign(assigns []*syntax.Assign) {
	for _, assign := range assigns {
		switch {
		case assign.Name == nil || assign.Naked:
		case assign.Value == nil || assign.Append || assign.Index != nil:
			s.vars[assign.Name.Value] = lost
		default:
			s.vars[assign.Name.Value] = s.word(assign.Value)
		}
	}
}

// word expands a word. It is never split: a path with a space in a variable is taken as meant.
func (s *state) word(word *syntax.Word) string {
	text := s.expand(word.Parts, false)
	if _, bare := word.Parts[0].(*syntax.Lit); !bare && strings.HasPrefix(text, "~") && quotesTilde(word.Parts[0]) {
		return "./" + text
	}
	return text
}

// quotesTilde reports whether a part starts with a ~ in quotes, which names no home directory.
func quotesTilde(part syntax.WordPart) bool {
	if quoted, ok := part.(*syntax.DblQuoted); ok && len(quoted.Parts) > 0 {
		part = quoted.Parts[0]
	}
	_, expanded := part.(*syntax.ParamExp)
	return !expanded
}

func (s *state) expand(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		piece := s.piece(part, quoted)
		if s.steps += len(piece) / 256; text.Len()+len(piece) > maxWordSize || s.steps > maxSteps {
			return lost
		}
		text.WriteString(piece)
	}
	return text.String()
}

func (s *state) piece(part syntax.WordPart, quoted bool) string {
	switch p := part.(type) {
	case *syntax.Lit:
		if !quoted && p.Value != "[" && strings.ContainsAny(p.Value, "*?[{") && !strings.Contains(p.Value, "://") {
			return lost
		}
		return unescape(p.Value, quoted)
	case *syntax.SglQuoted:
		if !p.Dollar {
			return p.Value
		}
	case *syntax.DblQuoted:
		return s.expand(p.Parts, true)
	case *syntax.ParamExp:
		return s.variable(p)
	case *syntax.CmdSubst:
		if len(p.Stmts) == 1 && isPwd(p.Stmts[0]) {
			return s.variable(&syntax.ParamExp{Short: true, Param: &syntax.Lit{Value: "PWD"}})
		}
		s.subshell().statements(p.Stmts)
	}
	return lost
}

func isPwd(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && call.Args[0].Lit() == "pwd"
}

func (s *state) variable(p *syntax.ParamExp) string {
	// Anything but the name between the braces is an operation.
	if p.Param == nil || p.Index != nil || (!p.Short && int(p.End().Offset()-p.Pos().Offset()) != len(p.Param.Value)+len("${}")) {
		return lost
	}
	if p.Param.Value == "PWD" && !strings.Contains(s.dir, lost) {
		return s.absoluteDir()
	}
	if value, set := s.vars[p.Param.Value]; set {
		return value
	}
	return lost
}

func unescape(text string, quoted bool) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
