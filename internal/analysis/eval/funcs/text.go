package funcs

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

type transform func(string) (string, error)

func infallible(f func(string) string) transform {
	return func(text string) (string, error) { return f(text), nil }
}

func textFunc(f transform) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		text, err := f(args[0].AsString())
		return cty.StringVal(text), err
	}, cty.String)
}

func textTest(test func(text, part string) bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

func pathExpand(path string) (string, error) {
	if strings.HasPrefix(path, "~") {
		return "", ErrUnknown
	}
	return path, nil
}

var replaceFunc = define(func(args []cty.Value) (cty.Value, error) {
	text, old, with := args[0].AsString(), args[1].AsString(), args[2].AsString()
	if len(old) > 1 && old[0] == '/' && old[len(old)-1] == '/' {
		replaced, err := replacePattern(text, old[1:len(old)-1], with)
		return cty.StringVal(replaced), err
	}
	if len(text)+strings.Count(text, old)*(len(with)-len(old)) > MaxStringSize {
		return cty.NilVal, errStringSize
	}
	return cty.StringVal(strings.ReplaceAll(text, old, with)), nil
}, cty.String, cty.String, cty.String)

func replacePattern(text, pattern, with string) (string, error) {
	re, matches, err := findMatches(pattern, text)
	if err != nil {
		return "", err
	}
	var out []byte
	done, references := 0, strings.Count(with, "$")
	for _, match := range matches {
		// No group is longer than its match.
		if len(out)+references*(match[1]-match[0]) > MaxStringSize {
			return "", errStringSize
		}
		out = re.ExpandString(append(out, text[done:match[0]]...), with, text, match)
		done = match[1]
	}
	return string(out) + text[done:], nil
}

func findMatches(pattern, text string) (*regexp.Regexp, [][]int, error) {
	if err := checkSearch(pattern, text); err != nil {
		return nil, nil, err
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, nil, err
	}
	most := MaxElements / max(re.NumSubexp(), 1)
	matches := re.FindAllStringSubmatchIndex(text, most+1)
	if len(matches) > most {
		return nil, nil, errElements
	}
	return re, matches, nil
}

var timeCmpFunc = define(func(args []cty.Value) (cty.Value, error) {
	first, firstErr := time.Parse(time.RFC3339, args[0].AsString())
	second, secondErr := time.Parse(time.RFC3339, args[1].AsString())
	if firstErr != nil || secondErr != nil {
		return cty.NilVal, errors.New("an argument is not an RFC 3339 timestamp")
	}
	return cty.NumberIntVal(int64(first.Compare(second))), nil
}, cty.String, cty.String)
