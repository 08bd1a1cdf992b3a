package front

import (
	"maps"
	"slices"

	"go.lsp.dev/protocol"
)

// sharedCapabilities are those whose answers are merged, by method.
var sharedCapabilities = map[string]string{
	protocol.MethodTextDocumentCodeAction: "codeActionProvider",
	protocol.MethodTextDocumentCodeLens:   "codeLensProvider",
	protocol.MethodTextDocumentHover:      "hoverProvider",
	protocol.MethodTextDocumentInlayHint:  "inlayHintProvider",
}

// syntaxCheckers report syntax errors themselves.
var syntaxCheckers = []string{"terraform-ls", "tofu-ls"}

// offers is what the other server has announced.
type offers struct {
	known           bool
	shared          map[string]bool // by method
	resolvesActions bool
	checksSyntax    bool

	openClose, save bool
	change          protocol.TextDocumentSyncKind
}

func offersOf(result []byte, command string) offers {
	capabilities := decode[object](get(result, "capabilities"))
	o := offers{
		known: true, shared: map[string]bool{},
		resolvesActions: truthy(get(capabilities["codeActionProvider"], "resolveProvider")),
		checksSyntax: slices.Contains(syntaxCheckers, command) ||
			slices.Contains(syntaxCheckers, decode[string](get(result, "serverInfo", "name"))),
	}
	for method, capability := range sharedCapabilities {
		o.shared[method] = truthy(capabilities[capability])
	}
	sync := capabilities["textDocumentSync"]
	if o.change = decode[protocol.TextDocumentSyncKind](sync); o.change != protocol.TextDocumentSyncKindNone {
		o.openClose, o.save = true, true
		return o
	}
	o.change = decode[protocol.TextDocumentSyncKind](get(sync, "change"))
	o.openClose, o.save = truthy(get(sync, "openClose")), truthy(get(sync, "save"))
	return o
}

// register notes the shared capabilities that the other server adds while it runs.
func (o *offers) register(params []byte) {
	for _, registration := range decode[[]raw](get(params, "registrations")) {
		method := decode[string](get(registration, "method"))
		if o.known && sharedCapabilities[method] != "" {
			o.shared[method] = true
		}
		if method == protocol.MethodTextDocumentCodeAction && truthy(get(registration, "registerOptions", "resolveProvider")) {
			o.resolvesActions = true
		}
	}
}

// initializeForOther withholds what the two servers could not share: a second position
// encoding, a second document sync, and our settings.
func initializeForOther(params []byte) []byte {
	params = set(params, nil, "capabilities", "general", "positionEncodings")
	params = set(params, nil, "capabilities", "offsetEncoding")
	params = set(params, nil, "capabilities", "textDocument", "synchronization", "dynamicRegistration")
	return set(params, nil, "initializationOptions", Name)
}

// mergeCapabilities starts from theirs, so that what we know nothing of is kept.
func mergeCapabilities(ourJSON, theirJSON []byte) []byte {
	ours, theirs := decode[object](ourJSON), decode[object](theirJSON)
	merged := object{}
	maps.Copy(merged, theirs)
	for key, our := range ours {
		merged[key] = mergeCapability(key, our, theirs[key])
	}
	return encode(merged)
}

func mergeCapability(key string, ours, theirs []byte) []byte {
	theirOptions := decode[object](theirs)
	if key == "codeActionProvider" && truthy(theirs) && theirOptions["codeActionKinds"] == nil {
		ours = set(ours, nil, "codeActionKinds") // theirs may be of any kind
	}
	if theirOptions == nil || key == "renameProvider" {
		return ours
	}
	for option, our := range decode[object](ours) {
		switch {
		case option == "commands" || option == "codeActionKinds":
			all := decode[[]string](concat(our, theirOptions[option]))
			theirOptions[option] = encode(slices.Compact(slices.Sorted(slices.Values(all))))
		case option == "save" && truthy(theirOptions[option]): // it may ask for the text
		default:
			theirOptions[option] = our
		}
	}
	return encode(theirOptions)
}
