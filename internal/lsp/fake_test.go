package lsp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/tfls-ext/tfls-ext/internal/lsp/wire"
)

const fakeFlag = "-fake-server"

// fakeCommand runs this test binary as another language server. The role is its name, and
// changes how it behaves.
func fakeCommand(role string) []string { return []string{os.Args[0], fakeFlag, role} }

type fakeServer struct {
	role   string
	stream jsonrpc2.Stream
}

// runFakeServer reports every message that it gets to the editor, as a fake/got notification.
func runFakeServer(role string) {
	if role == "silent" {
		time.Sleep(time.Minute)
		return
	}
	f := fakeServer{role, wire.NewStream(os.Stdin, os.Stdout, func(error) {})}
	for {
		message, _, err := f.stream.Read(context.Background())
		if err != nil {
			return
		}
		encoded, _ := jsonrpc2.EncodeMessage(message)
		f.send(jsonrpc2.NewNotification("fake/got", encoded))
		switch m := message.(type) {
		case *jsonrpc2.Call:
			if result := f.answer(m); result != "" {
				f.send(jsonrpc2.NewResponse(m.ID(), []byte(result), nil))
			}
		case *jsonrpc2.Notification:
			f.obey(m)
		}
	}
}

func (f fakeServer) send(message jsonrpc2.Message) {
	_, _ = f.stream.Write(context.Background(), message)
}

func (f fakeServer) answer(call *jsonrpc2.Call) string {
	sync := `{"openClose":true,"change":2,"save":{"includeText":true}}`
	if f.role == "whole" {
		sync = "1"
	}
	return map[string]string{
		protocol.MethodInitialize: fmt.Sprintf(`{"serverInfo":{"name":%q},"capabilities":{"textDocumentSync":%s,
			"completionProvider":{"triggerCharacters":["."]},"hoverProvider":true,"codeLensProvider":{"resolveProvider":true},"unheardOf":{"a":1},
			"codeActionProvider":{"codeActionKinds":["source.format"],"resolveProvider":true},
			"executeCommandProvider":{"commands":["fake.run"]}}}`, f.role, sync),
		protocol.MethodTextDocumentCompletion:  `[{"label":"<theirs>","unheardOf":12345678901234567890}]`,
		protocol.MethodTextDocumentHover:       `{"contents":["their hover",{"language":"hcl","value":"a = 1"}]}`,
		protocol.MethodTextDocumentCodeAction:  `[{"title":"Format","kind":"source.format","data":7}]`,
		protocol.MethodTextDocumentCodeLens:    `[{"range":{"start":{"line":0,"character":0},"end":{"line":0,"character":1}},"command":{"title":"2 references","command":"fake.run"}}]`,
		protocol.MethodCodeActionResolve:       `{"title":"Format, resolved"}`,
		protocol.MethodWorkspaceExecuteCommand: `"ran"`,
		protocol.MethodShutdown:                `null`,
	}[call.Method()]
}

func (f fakeServer) obey(m *jsonrpc2.Notification) {
	switch m.Method() {
	case protocol.MethodTextDocumentDidOpen:
		var params protocol.DidOpenTextDocumentParams
		_ = protocol.Unmarshal(m.Params(), &params)
		f.send(jsonrpc2.NewNotification(protocol.MethodTextDocumentPublishDiagnostics, fmt.Appendf(nil,
			`{"uri":%q,"diagnostics":[{"code":"theirs","message":"m","range":{"start":{"line":0,"character":0},"end":{"line":0,"character":1}}}]}`,
			params.TextDocument.URI.StringNoEncoding())))
	case "fake/send":
		message, _ := jsonrpc2.DecodeMessage(m.Params())
		f.send(message)
	case "fake/spawn":
		child := exec.Command(os.Args[0], fakeFlag, "silent")
		child.Stdout = os.Stdout
		_ = child.Start()
		pids, _ := json.Marshal([]int{os.Getpid(), child.Process.Pid})
		f.send(jsonrpc2.NewNotification("fake/pids", pids))
	case "fake/freeze":
		time.Sleep(time.Minute)
	case "fake/die":
		os.Exit(3)
	}
}
