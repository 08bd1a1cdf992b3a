package front

import (
	"bytes"
	"encoding/json"

	"go.lsp.dev/jsonrpc2"
)

type raw = json.RawMessage

// object is a JSON object whose members stay as they were sent.
type object map[string]raw

var null = jsonrpc2.RawMessage("null")

// decode returns data as a T, or as much of it as fits: the peers may send anything.
func decode[T any](data []byte) (v T) {
	_ = json.Unmarshal(data, &v)
	return v
}

func encode(v any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(v) != nil {
		return null
	}
	return bytes.TrimSpace(out.Bytes())
}

// get returns the member at path, or nil.
func get(data []byte, path ...string) []byte {
	for _, key := range path {
		data = decode[object](data)[key]
	}
	return data
}

// set returns data with the member at path replaced, or removed if value is nil.
func set(data, value []byte, path ...string) []byte {
	if len(path) == 0 {
		return value
	}
	if value == nil && get(data, path...) == nil {
		return data
	}
	members := decode[object](data)
	if members == nil {
		members = object{}
	}
	if members[path[0]] = set(members[path[0]], value, path[1:]...); members[path[0]] == nil {
		delete(members, path[0])
	}
	return encode(members)
}

// truthy reports whether a capability is on offer: as true, or with options.
func truthy(data []byte) bool {
	return len(data) > 0 && string(data) != "null" && string(data) != "false"
}

func concat(lists ...[]byte) []byte {
	all := []raw{}
	for _, list := range lists {
		all = append(all, decode[[]raw](list)...)
	}
	return encode(all)
}
