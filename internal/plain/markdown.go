package plain

import "strings"

// fence returns a run of at least n backticks that text does not hold.
func fence(text string, n int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		n = max(n, run+1)
	}
	return strings.Repeat("`", n)
}

// CodeSpan returns Markdown that shows text as it is, within a line.
func CodeSpan(text string) string {
	text = Line(text)
	ticks := fence(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// CodeBlock returns Markdown that shows lines of text as they are.
func CodeBlock(language, text string) string {
	ticks := fence(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks
}
