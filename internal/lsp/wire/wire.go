// Package wire carries LSP messages over a pair of byte streams.
package wire

import (
	"bytes"
	"context"
	"io"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// framer is what the library's header stream offers beyond jsonrpc2.Stream.
type framer interface {
	jsonrpc2.Stream
	ReadFrame(ctx context.Context) ([]byte, int64, error)
}

type stream struct {
	framer
	malformed func(error)
}

type duplex struct {
	io.Reader
	io.Writer
}

func (duplex) Close() error { return nil }

// NewStream returns a stream whose messages own their bytes. A frame that holds no message
// is passed to malformed and skipped. Closing the stream closes neither in nor out.
func NewStream(in io.Reader, out io.Writer, malformed func(error)) jsonrpc2.Stream {
	return &stream{jsonrpc2.NewHeaderStream(duplex{in, out}).(framer), malformed}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		frame, size, err := s.ReadFrame(ctx)
		if err != nil {
			return nil, 0, err
		}
		message, err := jsonrpc2.DecodeMessage(bytes.Clone(frame))
		if err == nil {
			return message, size, nil
		}
		s.malformed(err)
	}
}

// NewConn returns a connection that encodes the types of package protocol.
func NewConn(stream jsonrpc2.Stream) jsonrpc2.Conn {
	return jsonrpc2.NewConn(stream, jsonrpc2.WithCodec(codec{}))
}

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// Raw encodes a value of our own making, for a field that holds any JSON.
func Raw(v any) []byte {
	data, err := protocol.Marshal(v)
	if err != nil {
		panic(err) // only a type that has no JSON form can fail
	}
	return data
}
