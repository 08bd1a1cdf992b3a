package preview

import (
	"regexp"

	"github.com/tfls-ext/tfls-ext/internal/analysis"
)

const (
	maxValue = 100
	// valueContext is how much of their common start is kept of two long values.
	valueContext = 24
)

// indentation is that of a document in a string, such as a policy.
var indentation = regexp.MustCompile(`\\n +`)

// valuesOf returns a cause's two values, long ones cut around their first difference. Both are empty if they would tell nothing.
func valuesOf(c analysis.Cause) (before, after string) {
	if c.Before == c.After && c.Before != analysis.HiddenText {
		return "", ""
	}
	before, after = c.Before, c.After
	if max(len(before), len(after)) <= maxValue {
		return excerpt([]rune(before), 0), excerpt([]rune(after), 0)
	}
	if a, b := indentation.ReplaceAllString(before, `\n `), indentation.ReplaceAllString(after, `\n `); a != b {
		before, after = a, b
	}
	a, b := []rune(before), []rune(after)
	common := 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	skip := pick(max(len(a), len(b)) <= maxValue || before == after, 0, max(common-valueContext, 0))
	return excerpt(a, skip), excerpt(b, skip)
}

func excerpt(value []rune, skip int) string {
	if len(value) == 0 {
		return "(not known)"
	}
	end := min(len(value), skip+maxValue)
	return pick(skip > 0, "…", "") + string(value[skip:end]) + pick(end < len(value), "…", "")
}
