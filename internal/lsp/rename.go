package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/protocol"
)

var errNotInWorkspace = errors.New("only names in files on disk can be renamed")

func (s *server) prepareRename(ctx context.Context, v *view, params *protocol.PrepareRenameParams) (*protocol.PrepareRenamePlaceholder, error) {
	snapshot, at := v.locatePoint(params.TextDocumentPositionParams)
	if snapshot == nil {
		return nil, nil
	}
	name, err := snapshot.PrepareRename(ctx, at)
	if err != nil {
		return nil, err
	}
	return &protocol.PrepareRenamePlaceholder{Range: v.rangeOf(name), Placeholder: name.Text()}, nil
}

func (s *server) rename(ctx context.Context, v *view, params *protocol.RenameParams) (edit *protocol.WorkspaceEdit, err error) {
	defer func() {
		if err != nil && ctx.Err() == nil {
			s.showFailure(err)
		}
	}()
	snapshot, at := v.locatePoint(params.TextDocumentPositionParams)
	if snapshot == nil {
		return nil, errNotInWorkspace
	}
	change, err := snapshot.Rename(ctx, at, params.NewName)
	if err != nil {
		return nil, err
	}
	if edit, err = s.workspaceEdit(v, change); err == nil {
		s.showNotes(change.Notes)
	}
	return edit, err
}
