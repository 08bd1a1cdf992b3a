package analysis

import (
	"context"
	"errors"
)

func (s *Snapshot) Explain(ctx context.Context, dir, subject string) (string, error) {
	return "", errors.ErrUnsupported
}
