package funcs

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// guards refuse calls whose cost can be far above the size of their arguments. For all
// other calls it is enough to measure the arguments and the result. A guard gets converted
// arguments, of which only variadic ones may be null.
var guards = map[string]func(args []cty.Value) error{
	"csvdecode":  guardCSV,
	"format":     func(args []cty.Value) error { return new(size).addFormatted(args[0].AsString(), args[1:]) },
	"formatlist": guardFormatList,
	"indent":     guardIndent,
	"join":       guardJoin,
	"jsondecode": guardJSON,
	"parseint":   guardParseInt,
	"regex":      func(args []cty.Value) error { return checkSearch(args[0].AsString(), args[1].AsString()) },
	"regexall":   guardRegexAll,
	"setproduct": guardProduct,
	"split":      guardSplit,
	"tonumber":   func(args []cty.Value) error { return checkNumeral(args[0]) },
	"yamldecode": guardYAML,
}

func guardCSV(args []cty.Value) error {
	text := args[0].AsString()
	return size{elements: strings.Count(text, ",") + strings.Count(text, "\n")}.within(argumentSlack)
}

var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[(\d+)\])?(.)`)

func (s *size) addFormatted(format string, args []cty.Value) error {
	s.bytes += len(format)
	next := 0
	for _, verb := range formatVerb.FindAllStringSubmatch(format, -1) {
		width, precision, position, letter := count(verb[1]), count(verb[2]), count(verb[3]), verb[4]
		if letter == "%" {
			continue
		}
		if position > 0 {
			next = position - 1
		}
		if next >= len(args) {
			break
		}
		if !strings.ContainsAny(letter, "sqvt") {
			if precision > maxDigits {
				return errDigits
			}
			if err := checkNumeral(args[next]); err != nil {
				return err
			}
		}
		s.bytes += max(width, sizeOf(args[next]).bytes)
		if err := s.within(1); err != nil {
			return err
		}
		next++
	}
	return s.within(1)
}

// count reads digits. No digits give 0, and too many give a number past every limit.
func count(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 30)
	return int(n)
}

func guardFormatList(args []cty.Value) error {
	columns, rows := make([][]cty.Value, len(args)-1), 1
	for i, arg := range args[1:] {
		if isSequence(arg.Type()) && !arg.IsNull() {
			columns[i] = arg.AsValueSlice()
			rows = max(rows, len(columns[i]))
		}
	}
	if rows*len(columns) > argumentSlack*MaxElements {
		return errElements
	}
	var total size
	row := slices.Clone(args[1:])
	for r := range rows {
		for i, column := range columns {
			if r < len(column) {
				row[i] = column[r]
			}
		}
		if err := total.addFormatted(args[0].AsString(), row); err != nil {
			return err
		}
	}
	return nil
}

func guardIndent(args []cty.Value) error {
	spaces, _ := args[0].AsBigFloat().Float64()
	// The padding is built even if there is no second line.
	if spaces*float64(max(strings.Count(args[1].AsString(), "\n"), 1)) > MaxStringSize {
		return errStringSize
	}
	return nil
}

func guardJoin(args []cty.Value) error {
	separators := -1
	for _, list := range args[1:] {
		if !list.IsNull() {
			separators += list.LengthInt()
		}
	}
	return size{bytes: separators * len(args[0].AsString())}.within(1)
}

func guardParseInt(args []cty.Value) error {
	if args[0].Type() == cty.String && len(args[0].AsString()) > maxDigits {
		return errDigits
	}
	return nil
}

func checkSearch(pattern, text string) error {
	if len(pattern)*len(text) > maxSteps {
		return errSteps
	}
	return nil
}

func guardRegexAll(args []cty.Value) error {
	_, _, err := findMatches(args[0].AsString(), args[1].AsString())
	return err
}

func guardProduct(args []cty.Value) error {
	rows := 1
	for _, arg := range args {
		if arg.IsNull() || !isSequence(arg.Type()) {
			return nil // the function names this fault
		}
		rows = min(rows*arg.LengthInt(), MaxElements+1)
	}
	if rows == 0 {
		return nil
	}
	total := size{elements: rows}
	for _, arg := range args {
		one, repeats := sizeOf(arg), rows/arg.LengthInt()
		total.bytes += one.bytes * repeats
		total.elements += one.elements * repeats
	}
	return total.within(1)
}

func guardSplit(args []cty.Value) error {
	return size{elements: strings.Count(args[1].AsString(), args[0].AsString()) - 1}.within(1)
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

func guardJSON(args []cty.Value) error {
	structure := jsonString.ReplaceAllLiteralString(args[0].AsString(), `""`)
	if err := (size{elements: strings.Count(structure, ",")}).within(1); err != nil {
		return err
	}
	return checkStructure(structure)
}

// checkStructure refuses brackets that nest too deeply, and long runs of digits.
func checkStructure(text string) error {
	depth, digits := 0, 0
	for _, b := range []byte(text) {
		switch b {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		}
		if digits++; b < '0' || b > '9' {
			digits = 0
		}
		if depth > maxDepth {
			return errDepth
		}
		if digits > maxDigits {
			return errDigits
		}
	}
	return nil
}

// Telling YAML's structure from its text takes a parser, so this counts marks wherever they
// are. Each level of nesting needs one, which bounds the parser's stack.
func guardYAML(args []cty.Value) error {
	text, marks := args[0].AsString(), 0
	for _, mark := range []string{"[", "{", "- ", "-\t", "? ", "?\t", ": ", ":\t"} {
		marks += strings.Count(text, mark)
	}
	if marks > MaxElements {
		return errElements
	}
	// A merge copies the keys of its alias.
	if strings.Contains(text, "<<") && strings.Count(text, "*")*strings.Count(text, ":") > maxSteps/8 {
		return errSteps
	}
	// Quoted brackets must not pass for closing ones.
	return cmp.Or(checkStructure(text), checkStructure(yamlText.ReplaceAllLiteralString(text, "")))
}

var yamlText = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'| #.*`)
