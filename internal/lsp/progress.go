package lsp

import (
	"context"
	"fmt"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"github.com/tfls-ext/tfls-ext/internal/lsp/watch"
	"github.com/tfls-ext/tfls-ext/internal/lsp/wire"
)

// largeWorkspace is the amount of work from which loading shows progress.
const largeWorkspace = 20

var progressTokens atomic.Int64

type tally struct{ done, total int }

// progress shows the loading of a workspace. It talks to the client from a goroutine of its
// own, so that the analysis never waits for a token.
type progress struct {
	server *server
	latest atomic.Pointer[tally] // nil when nothing is loading
	began  atomic.Pointer[tally] // a report that must be shown even if the work is over by then
	wake   chan struct{}

	token   protocol.ProgressToken // nil when nothing is shown
	percent uint32
}

func newProgress(ctx context.Context, s *server) *progress {
	p := &progress{server: s, wake: make(chan struct{}, 1)}
	if s.client.progress {
		s.background(func() {
			watch.Each(ctx, p.wake, func() { p.draw(ctx) })
			p.hide()
		})
	}
	return p
}

func (p *progress) set(done, total int) {
	if total < largeWorkspace {
		return
	}
	if now := (&tally{done, total}); p.latest.Swap(now) == nil {
		p.began.Store(now)
	}
	watch.Signal(p.wake)
}

func (p *progress) end() {
	if p.latest.Swap(nil) != nil {
		watch.Signal(p.wake)
	}
}

func (p *progress) draw(ctx context.Context) {
	if p.began.Swap(nil) != nil && p.token == nil {
		token := protocol.String(fmt.Sprintf("%s/load/%d", name, progressTokens.Add(1)))
		if p.server.call(ctx, protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}, nil) {
			p.token, p.percent = token, 0
			p.send(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: "Checking the workspace", Percentage: new(p.percent)})
		}
	}
	now := p.latest.Load()
	if now == nil {
		p.hide()
	} else if percent := uint32(100 * now.done / now.total); p.token != nil && percent > p.percent {
		p.percent = percent
		p.send(&protocol.WorkDoneProgressReport{Kind: "report", Percentage: &percent, Message: new(fmt.Sprintf("%d/%d", now.done, now.total))})
	}
}

func (p *progress) hide() {
	if p.token != nil {
		p.send(&protocol.WorkDoneProgressEnd{Kind: "end"})
		p.token = nil
	}
}

func (p *progress) send(value any) {
	p.server.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: p.token, Value: wire.Raw(value)})
}
