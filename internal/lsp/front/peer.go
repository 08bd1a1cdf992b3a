package front

import (
	"context"
	"io"
	"sync"

	"go.lsp.dev/jsonrpc2"
)

// peer queues the messages for one party, so that one that is slow to read holds up no other.
type peer struct {
	drained chan struct{} // closed when nothing more will be written

	mu      sync.Mutex
	ready   *sync.Cond
	queue   []jsonrpc2.Message
	backlog int
	closed  bool
}

func newPeer(stream jsonrpc2.Stream, out io.Closer) *peer {
	p := &peer{drained: make(chan struct{})}
	p.ready = sync.NewCond(&p.mu)
	go func() {
		defer close(p.drained)
		for message := p.next(); message != nil; message = p.next() {
			// A party that cannot be written to is noticed when its output ends.
			_, _ = stream.Write(context.Background(), message)
		}
		_ = out.Close()
	}()
	return p
}

// send queues a message, and returns how many bytes are waiting.
func (p *peer) send(message jsonrpc2.Message) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.queue, p.backlog = append(p.queue, message), p.backlog+size(message)
		p.ready.Signal()
	}
	return p.backlog
}

// close ends the party's input after what is queued.
func (p *peer) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.ready.Signal()
}

func (p *peer) next() jsonrpc2.Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.queue) == 0 {
		if p.closed {
			return nil
		}
		p.ready.Wait()
	}
	message := p.queue[0]
	p.queue[0], p.queue, p.backlog = nil, p.queue[1:], p.backlog-size(message)
	return message
}

func size(message jsonrpc2.Message) int {
	if request, ok := message.(jsonrpc2.RequestMessage); ok {
		return len(request.Params())
	}
	return len(message.(*jsonrpc2.Response).Result())
}
