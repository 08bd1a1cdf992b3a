package front

import (
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// published is the diagnostics of one file from both servers: each message replaces the last.
type published struct {
	uri          raw
	ours, theirs []raw
}

// canonical gives one key to the spellings of a URI.
func canonical(data []byte) string {
	spelled := decode[string](data)
	if parsed, err := uri.Parse(spelled); err == nil {
		return parsed.String()
	}
	return spelled
}

func (p *proxy) fileOf(params object) *published {
	key := canonical(params["uri"])
	if p.diagnostics[key] == nil {
		p.diagnostics[key] = &published{}
	}
	p.diagnostics[key].uri = params["uri"]
	return p.diagnostics[key]
}

func (p *proxy) ownDiagnostics(data []byte) {
	params := decode[object](data)
	file := p.fileOf(params)
	file.ours = decode[[]raw](params["diagnostics"])
	p.publish(file, params["version"])
}

// otherDiagnostics leaves the version out: an old one would make the editor drop ours too.
func (p *proxy) otherDiagnostics(data []byte) {
	params := decode[object](data)
	if params["uri"] == nil {
		return
	}
	file := p.fileOf(params)
	file.theirs = decode[[]raw](params["diagnostics"])
	p.publish(file, nil)
}

func (p *proxy) dropOtherDiagnostics() {
	for _, file := range p.diagnostics {
		file.theirs = nil
		p.publish(file, nil)
	}
}

func (p *proxy) publish(file *published, version raw) {
	all := append([]raw{}, file.ours...)
	if p.other != nil && p.offers.checksSyntax {
		all = slices.DeleteFunc(all, func(d raw) bool { return decode[string](get(d, "code")) == "syntax" })
	}
	params := object{"uri": file.uri, "diagnostics": encode(append(all, file.theirs...))}
	if version != nil {
		params["version"] = version
	}
	p.editor.send(jsonrpc2.NewNotification(protocol.MethodTextDocumentPublishDiagnostics, encode(params)))
	if len(file.ours)+len(file.theirs) == 0 {
		delete(p.diagnostics, canonical(file.uri))
	}
}
