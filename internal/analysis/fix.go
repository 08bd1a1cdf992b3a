package analysis

import (
	"context"
	"errors"
)

func (s *Snapshot) Fix(ctx context.Context, ruleNames []string, unsafe bool) (*Change, error) {
	return nil, errors.ErrUnsupported
}
