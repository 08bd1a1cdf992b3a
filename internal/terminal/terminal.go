// Package terminal writes for people: colour and progress.
package terminal

import (
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Is reports whether w is a terminal.
func Is(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// takesEscapes reports whether w is a terminal that understands escape sequences.
func takesEscapes(w io.Writer) bool {
	return Is(w) && os.Getenv("TERM") != "dumb" && enableEscapes(w.(*os.File))
}

// Style is a colour or a weight.
type Style string

// The styles in use.
const (
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Palette styles text, if Colour is set.
type Palette struct{ Colour bool }

// PaletteFor uses colour if w is a terminal and NO_COLOR is not set.
func PaletteFor(w io.Writer) Palette {
	return Palette{Colour: os.Getenv("NO_COLOR") == "" && takesEscapes(w)}
}

// Paint returns text in a style.
func (p Palette) Paint(style Style, text string) string {
	if !p.Colour {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Diff colours the lines of a unified diff.
func (p Palette) Diff(diff string) string {
	styles := map[byte]Style{'+': Green, '-': Red, '@': Cyan}
	lines := strings.Split(diff, "\n")
	for i, line := range lines {
		if line != "" && styles[line[0]] != "" {
			lines[i] = p.Paint(styles[line[0]], line)
		}
	}
	return strings.Join(lines, "\n")
}
