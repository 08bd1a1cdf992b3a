package lsp

import (
	"context"
	"errors"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"go.uber.org/zap"

	"github.com/tfls-ext/tfls-ext/internal/analysis"
	"github.com/tfls-ext/tfls-ext/internal/plain"
)

// Our own additions to the protocol, for a status item.
const (
	methodBaseline        = name + "/baseline"
	methodBaselineChanged = name + "/baselineChanged"
)

// quiet logs the error of a request that the editor sends by itself, so that a broken
// configuration, which is reported once, does not raise an alert on every cursor move.
func (s *server) quiet(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, context.Canceled) || errors.Is(err, protocol.ErrContentModified) {
		return err
	}
	s.log.Warn("nothing to show", zap.Error(err))
	return nil
}

func (s *server) hover(ctx context.Context, v *view, params *protocol.HoverParams) (*protocol.Hover, error) {
	snapshot, at := v.locatePoint(params.TextDocumentPositionParams)
	if snapshot == nil {
		return nil, nil
	}
	description, err := snapshot.Describe(ctx, at)
	if err == nil {
		description, err = s.withPlan(ctx, v, params.TextDocumentPositionParams, description)
	}
	// What else is known is shown even if the plan fails.
	if err = s.quiet(ctx, err); err != nil || description == nil {
		return nil, err
	}
	contents := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: plainText(description)}
	if s.client.markdown {
		contents = &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: markdown(description)}
	}
	return &protocol.Hover{Contents: contents, Range: new(v.rangeOf(description.Range))}, nil
}

func plainText(d *analysis.Description) string {
	paragraphs := []string{plain.Line(d.Title)}
	for _, section := range d.Sections {
		lines := sectionLines(section)
		if section.Heading != "" {
			lines = plain.Line(section.Heading) + "\n" + lines
		}
		paragraphs = append(paragraphs, lines)
	}
	return strings.Join(paragraphs, "\n\n")
}

// markdown puts all text in code, where no character means anything, and where every
// editor shows it without the backslashes that escaping would need.
func markdown(d *analysis.Description) string {
	paragraphs := []string{"**" + plain.CodeSpan(d.Title) + "**"}
	for _, section := range d.Sections {
		if section.Heading != "" {
			paragraphs = append(paragraphs, plain.CodeSpan(section.Heading))
		}
		if len(section.Lines) > 0 {
			paragraphs = append(paragraphs, plain.CodeBlock("text", sectionLines(section)))
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

func sectionLines(section analysis.Section) string {
	lines := make([]string, len(section.Lines))
	for i, line := range section.Lines {
		lines[i] = plain.Line(line)
	}
	return strings.Join(lines, "\n")
}

func (s *server) inlayHint(ctx context.Context, v *view, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	snapshot, within := v.locate(params.TextDocument.URI, params.Range)
	if snapshot == nil {
		return nil, nil
	}
	found, err := snapshot.Hints(ctx, within)
	var hints []protocol.InlayHint
	for _, hint := range found {
		hints = append(hints, protocol.InlayHint{
			Position: v.positionOf(hint.At.File, hint.At.End), Label: protocol.String(plain.Line(hint.Label)), PaddingLeft: new(true),
		})
	}
	return hints, s.quiet(ctx, err)
}

type fileParams struct {
	URI uri.URI `json:"uri"`
}

type baselineResult struct {
	Label string `json:"label"`
}

func (s *server) baseline(ctx context.Context, v *view, params *fileParams) (baselineResult, error) {
	snapshot, path := v.snapshotOf(params.URI)
	if snapshot == nil {
		return baselineResult{"none"}, nil
	}
	label, err := snapshot.Baseline(ctx, path)
	return baselineResult{label}, err
}
