package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

// probe is written at the top of the file. Each server reports it with the name that stands for @.
const probe = `variable "@_unused" {}
resource "aws_sns_topic" "@_a" {
  name = var.@_undeclared
}
resource "aws_sns_topic" "@_b" {
  name = "@"
}
resource "aws_sns_topic" "@_c" {
  name = "@"
}
`

const patience = 3 * time.Minute

type object = map[string]any

// figures are in milliseconds and MiB.
type figures struct{ first, p95, peak float64 }

// session is one server with one open file. Nothing is saved.
type session struct {
	conn        jsonrpc2.Conn
	pid         int
	file        uri.URI
	text        string
	incremental bool
	// awaited is the text that the next diagnostics must hold, and answered hears when they do.
	awaited  atomic.Pointer[string]
	answered chan struct{}
	until    string
	reached  atomic.Bool
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

func measure(ctx context.Context, command []string, workspace, path, until string) (figures, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return figures{}, err
	}
	server := exec.CommandContext(ctx, command[0], command[1:]...)
	server.Dir = workspace
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	start := time.Now()
	if err := server.Start(); err != nil {
		return figures{}, err
	}
	defer func() {
		killFamily(server.Process.Pid)
		_ = server.Wait()
	}()
	s := &session{pid: server.Process.Pid, file: uri.File(path), text: string(text), answered: make(chan struct{}, 1), until: until}
	s.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(pipes{out, in}))
	s.conn.Go(ctx, s.handle)
	if err := s.initialize(ctx, workspace); err != nil {
		return figures{}, err
	}
	return s.time(ctx, start)
}

func (s *session) handle(_ context.Context, request *jsonrpc2.Request) (any, error) {
	if request.Method() == "textDocument/publishDiagnostics" {
		params := string(request.Params())
		if strings.Contains(params, s.until) {
			s.reached.Store(true)
		}
		if name := s.awaited.Load(); name != nil && strings.Contains(params, *name) && s.awaited.CompareAndSwap(name, nil) {
			s.answered <- struct{}{}
		}
	}
	return nil, nil
}

func (s *session) initialize(ctx context.Context, workspace string) error {
	var result struct {
		Capabilities struct{ TextDocumentSync json.RawMessage } `json:"capabilities"`
	}
	var raw json.RawMessage
	if _, err := s.conn.Call(ctx, "initialize", object{"rootUri": uri.File(workspace), "capabilities": object{}}, &raw); err != nil {
		return err
	}
	var sync struct{ Change int }
	if json.Unmarshal(raw, &result) == nil && json.Unmarshal(result.Capabilities.TextDocumentSync, &sync) == nil {
		s.incremental = sync.Change == 2
	}
	return s.conn.Notify(ctx, "initialized", object{})
}

func (s *session) time(ctx context.Context, start time.Time) (figures, error) {
	var times []float64
	for n := 0; n <= *edits; n++ {
		if err := s.edit(ctx, n); err != nil {
			return figures{}, err
		}
		times = append(times, float64(time.Since(start).Microseconds())/1000)
		if n == 0 || !*alone {
			settle(s.pid)
		}
		if *alone && n%max(*edits/5, 1) == 0 {
			fmt.Printf("after %d edits: %.0f MiB\n", n, memory(s.pid, "VmRSS"))
		}
		start = time.Now()
	}
	if !s.reached.Load() {
		return figures{}, fmt.Errorf("no diagnostic held %q", s.until)
	}
	slices.Sort(times[1:])
	return figures{times[0], times[int(math.Ceil(0.95*float64(*edits)))], memory(s.pid, "VmHWM")}, nil
}

// edit opens the file or rewrites its probe, and waits for diagnostics that quote the new name.
func (s *session) edit(ctx context.Context, n int) error {
	name := fmt.Sprintf("probe%05d", n)
	s.awaited.Store(&name)
	top := strings.ReplaceAll(probe, "@", name)
	method, document, change := "textDocument/didChange", object{"uri": s.file, "version": n + 1}, object{"text": top + s.text}
	if s.incremental {
		change = object{"text": top, "range": object{"start": object{"line": 0, "character": 0}, "end": object{"line": strings.Count(probe, "\n"), "character": 0}}}
	}
	params := object{"textDocument": document, "contentChanges": []object{change}}
	if n == 0 {
		document["languageId"], document["text"] = "terraform", top+s.text
		method, params = "textDocument/didOpen", object{"textDocument": document}
	}
	if err := s.conn.Notify(ctx, method, params); err != nil {
		return err
	}
	select {
	case <-s.answered:
		return nil
	case <-time.After(patience):
		return fmt.Errorf("edit %d got no diagnostics", n)
	}
}
