package lsp

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

// The snapshot is nil, so that any planning would panic.
func TestPlanningWaitsForDiagnosticsAndEndsWithTheNextEdit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPause(t.Context())
		result := make(chan error, 1)
		go func() {
			_, err := p.plan(t.Context(), nil, "main.tf")
			result <- err
		}()
		if synctest.Wait(); len(result) > 0 {
			t.Fatal("it did not wait")
		}
		p.end()
		if err := <-result; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}
