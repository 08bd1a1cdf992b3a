package source_test

import (
	"strings"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

func TestPositions(t *testing.T) {
	// Line and column for people, then for editors, of the place marked |.
	for marked, want := range map[string][4]int{
		"|": {1, 1, 0, 0}, source.BOM + "a|b": {1, 2, 0, 1}, "a\r\n|": {2, 1, 1, 0}, "a|\r\nb": {1, 2, 0, 1},
		"\né😀|x": {2, 3, 1, 3}, "\xff|": {1, 2, 0, 1},
	} {
		file, offset := source.NewFile("/a", strings.Replace(marked, "|", "", 1)), strings.Index(marked, "|")
		var got [4]int
		got[0], got[1] = file.Position(offset)
		got[2], got[3] = file.PositionUTF16(offset)
		if back := file.OffsetUTF16(got[2], got[3]); got != want || back != offset {
			t.Errorf("%q: got %v and offset %d, want %v and %d", marked, got, back, want, offset)
		}
	}
}

func TestPositionsThatAreNotInTheText(t *testing.T) {
	file := source.NewFile("/a", "😀\r\nb")
	for position, want := range map[[2]int]int{{0, 1}: 0, {0, 99}: 4, {9, 0}: 7} {
		if got := file.OffsetUTF16(position[0], position[1]); got != want {
			t.Errorf("%v: got %d, want %d", position, got, want)
		}
	}
}

func TestLineEnd(t *testing.T) {
	for text, want := range map[string]string{"ab": "", "a\n": "\n", "a\r\n": "\r\n", "\nb": "\n", "\r\n": "\r\n"} {
		if got := source.NewFile("/a", text).LineEnd(1); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestChanges(t *testing.T) {
	file := source.NewFile("/a", "abcd")
	edit := func(start, end int, text string) source.Edit {
		return source.Edit{Range: file.Range(start, end), Text: text}
	}
	for want, edits := range map[string][]source.Edit{
		"a12Xd":  {edit(1, 3, "X"), edit(1, 1, "1"), edit(1, 1, "2"), edit(1, 3, "X")},
		"abcd12": {edit(4, 4, "1"), edit(4, 4, "2"), edit(4, 4, "1")},
	} {
		if changes, err := source.Changes(edits); err != nil || len(changes) != 1 || changes[0].After != want {
			t.Errorf("got %v, %v, want %q", changes, err, want)
		}
	}
	if _, err := source.Changes([]source.Edit{edit(0, 2, ""), edit(1, 3, "")}); err == nil {
		t.Error("edits that overlap were applied")
	}
}
