package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	quietStart = 500 * time.Millisecond // short work shows nothing
	redrawGap  = 100 * time.Millisecond
	eraseLine  = "\r\x1b[K"
)

// Progress is one line that counts work done. It is safe for concurrent use.
type Progress struct {
	out   io.Writer
	label string

	mu       sync.Mutex
	nextDraw time.Time
	drawn    bool
}

// NewProgress returns a Progress that shows only if w is a terminal.
func NewProgress(w io.Writer, label string) *Progress {
	if !takesEscapes(w) {
		w = io.Discard
	}
	return &Progress{out: w, label: label, nextDraw: time.Now().Add(quietStart)}
}

// Set shows how much is done.
func (p *Progress) Set(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); !now.Before(p.nextDraw) {
		p.nextDraw, p.drawn = now.Add(redrawGap), true
		_, _ = fmt.Fprintf(p.out, "%s%s %d/%d", eraseLine, p.label, done, total)
	}
}

// Clear removes the line.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		_, _ = io.WriteString(p.out, eraseLine)
	}
}
