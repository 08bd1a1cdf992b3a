package front

import (
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/tfls-ext/tfls-ext/internal/lsp/buffer"
)

// syncFor returns a notification in the form that the other server asked for, or nil if it
// did not ask for it. The editor sends what we need: every open, close, save and increment.
func (p *proxy) syncFor(m *jsonrpc2.Notification) *jsonrpc2.Notification {
	if p.other == nil {
		return nil
	}
	wanted, whole := true, p.offers.change == protocol.TextDocumentSyncKindFull
	switch m.Method() {
	case protocol.MethodTextDocumentDidOpen:
		if wanted = p.offers.openClose; whole {
			p.texts[documentOf(m)] = decode[string](get(m.Params(), "textDocument", "text"))
		}
	case protocol.MethodTextDocumentDidClose:
		wanted = p.offers.openClose
		delete(p.texts, documentOf(m))
	case protocol.MethodTextDocumentDidSave:
		wanted = p.offers.save
	case protocol.MethodTextDocumentDidChange:
		if whole {
			return p.wholeText(m)
		}
		wanted = p.offers.change == protocol.TextDocumentSyncKindIncremental
	}
	if !wanted {
		return nil
	}
	return m
}

func documentOf(m *jsonrpc2.Notification) string {
	return canonical(get(m.Params(), "textDocument", "uri"))
}

func (p *proxy) wholeText(m *jsonrpc2.Notification) *jsonrpc2.Notification {
	var params protocol.DidChangeTextDocumentParams
	document := documentOf(m)
	text, open := p.texts[document]
	if !open || protocol.Unmarshal(m.Params(), &params) != nil {
		return nil
	}
	text = buffer.Apply(text, params.ContentChanges)
	p.texts[document] = text
	return jsonrpc2.NewNotification(m.Method(), set(m.Params(), encode([]map[string]string{{"text": text}}), "contentChanges"))
}
