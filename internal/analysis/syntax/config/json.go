package config

import (
	stdjson "encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// jsonBlocks gives, for each kind of block, the nested blocks that Terraform itself defines
// and their number of labels. Blocks that a provider defines stay arguments that hold objects.
var jsonBlocks = map[string]map[string]int{
	"": {
		"resource": 2, "data": 2, "ephemeral": 2, "action": 2, "module": 1, "variable": 1, "output": 1, "provider": 1, "check": 1,
		"locals": 0, "terraform": 0, "moved": 0, "import": 0, "removed": 0,
	},
	"resource":    {"lifecycle": 0, "provisioner": 1, "connection": 0, "dynamic": 1},
	"data":        {"lifecycle": 0, "dynamic": 1},
	"ephemeral":   {"lifecycle": 0, "dynamic": 1},
	"action":      {"config": 0},
	"config":      {"dynamic": 1},
	"module":      {"lifecycle": 0},
	"variable":    {"validation": 0},
	"output":      {"precondition": 0},
	"check":       {"data": 2, "assert": 0},
	"lifecycle":   {"precondition": 0, "postcondition": 0, "action_trigger": 0},
	"provisioner": {"connection": 0, "dynamic": 1},
	"provider":    {"dynamic": 1},
	"dynamic":     {"content": 0},
	"content":     {"dynamic": 1},
	"removed":     {"lifecycle": 0, "provisioner": 1, "connection": 0},
	"terraform":   {"backend": 1, "cloud": 0, "required_providers": 0, "encryption": 0, "provider_meta": 1},

	testFile: {
		"run": 1, "test": 0, "variable": 1, "variables": 0, "provider": 1, "mock_provider": 1, "mock_resource": 1, "mock_data": 1,
		"override_resource": 0, "override_data": 0, "override_module": 0,
	},
	"run":           {"variables": 0, "module": 0, "assert": 0, "plan_options": 0, "override_resource": 0, "override_data": 0, "override_module": 0},
	"mock_provider": {"mock_resource": 1, "mock_data": 1, "override_resource": 0, "override_data": 0},
}

// testFile stands in jsonBlocks for the top level of a test or mock file.
const testFile = "test file"

// jsonStrings says how the strings in an argument are read.
type jsonStrings uint8

const (
	asTemplate jsonStrings = iota
	asLiteral
	asExpression
)

func stringsOf(blocks []*Block, name string) jsonStrings {
	switch {
	case len(blocks) == 0:
		return asLiteral
	case RoleOf(blocks, name) != Value:
		return asExpression
	case len(blocks) == 1 && (blocks[0].Type == "variable" || (blocks[0].Type == "output" && name == "description")):
		return asLiteral
	}
	return asTemplate
}

// parseJSON translates JSON syntax to the native tree, so that nothing downstream tells them apart.
func (f *File) parseJSON(nested map[string]int) {
	whole := f.Body.Range
	f.Body.JSON = true
	if jsonDepth(whole.Text()) > MaxNesting {
		f.drop(whole, Problem{Limit, firstLine(whole), fmt.Sprintf("This file is not analysed: it is nested deeper than the limit of %d levels.", MaxNesting)})
		return
	}
	text, hadBOM := strings.CutPrefix(whole.Text(), source.BOM)
	if hadBOM {
		// Terraform rejects it, but the rest is worth analysing. Spaces keep the offsets.
		text = "   " + text
		f.Problems = append(f.Problems, Problem{Syntax, f.Source.Range(0, len(source.BOM)), "Terraform rejects a JSON file that starts with a byte order mark. Save it as UTF-8 without one."})
	}
	root, diags := json.ParseExpression([]byte(text), "")
	if diag := firstError(diags); diag != nil {
		f.drop(whole, syntaxProblem(diag, whole))
		return
	}
	for _, object := range jsonObjects(root) {
		f.fillJSON(f.Body, nil, object, nested)
	}
}

func jsonDepth(text string) int {
	depth, deepest, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == '\n':
			quoted = false
		case quoted:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case (c == ']' || c == '}') && depth > 0:
			depth--
		}
	}
	return deepest
}

// jsonObjects returns the object, or the objects of an array.
func jsonObjects(expr hcl.Expression) []hcl.Expression {
	if list, diags := hcl.ExprList(expr); !diags.HasErrors() {
		return list
	}
	return []hcl.Expression{expr}
}

func jsonName(key hcl.Expression) string {
	name, _ := key.Value(nil)
	return name.AsString()
}

func (f *File) jsonRange(from, to hcl.Expression) source.Range {
	return f.Source.Range(from.Range().Start.Byte, to.Range().End.Byte)
}

// fillJSON adds the contents of an object to a block. The path leads to that block, and is empty for the file's body.
func (f *File) fillJSON(block *Block, path []*Block, object hcl.Expression, nested map[string]int) {
	pairs, _ := hcl.ExprMap(object)
	for _, pair := range pairs {
		name := jsonName(pair.Key)
		if labels, isBlock := nested[name]; isBlock {
			f.addJSONBlocks(block, path, Block{Type: name, JSON: true, Header: f.jsonRange(pair.Key, pair.Key)}, labels, pair.Value)
		} else if name != "//" {
			attr := &Attr{Name: name, JSON: true, Range: f.jsonRange(pair.Key, pair.Value), NameRange: f.jsonRange(pair.Key, pair.Key)}
			attr.Expr = f.jsonExpr(attr, pair.Value, stringsOf(path, name))
			block.Attrs = append(block.Attrs, attr)
		}
	}
}

func (f *File) addJSONBlocks(parent *Block, path []*Block, header Block, labels int, value hcl.Expression) {
	for _, object := range jsonObjects(value) {
		if len(header.Labels) == labels {
			block := header
			block.Range = f.jsonRange(object, object)
			if labels > 0 {
				block.Range.Start = header.Header.Start
			} else {
				block.Header = firstLine(block.Range)
			}
			f.fillJSON(&block, append(slices.Clip(path), &block), object, jsonBlocks[block.Type])
			parent.Blocks = append(parent.Blocks, &block)
			continue
		}
		pairs, _ := hcl.ExprMap(object)
		for _, pair := range pairs {
			if label := jsonName(pair.Key); label != "//" {
				deeper := header
				deeper.Header = f.jsonRange(pair.Key, pair.Key)
				deeper.Labels = append(slices.Clip(deeper.Labels), label)
				deeper.LabelRanges = append(slices.Clip(deeper.LabelRanges), deeper.Header)
				f.addJSONBlocks(parent, path, deeper, labels, pair.Value)
			}
		}
	}
}

func (f *File) jsonExpr(attr *Attr, expr hcl.Expression, mode jsonStrings) hclsyntax.Expression {
	switch f.Source.Text[expr.Range().Start.Byte] {
	case '[':
		tuple := &hclsyntax.TupleConsExpr{}
		for _, element := range jsonObjects(expr) {
			tuple.Exprs = append(tuple.Exprs, f.jsonExpr(attr, element, mode))
		}
		return tuple
	case '{':
		object := &hclsyntax.ObjectConsExpr{}
		pairs, _ := hcl.ExprMap(expr)
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: f.jsonExpr(attr, pair.Key, mode), ValueExpr: f.jsonExpr(attr, pair.Value, mode)})
		}
		return object
	}
	value, _ := expr.Value(nil)
	if value.Type() != cty.String || mode == asLiteral || (mode == asTemplate && !strings.Contains(value.AsString(), "{")) {
		return &hclsyntax.LiteralValueExpr{Val: value}
	}
	attr.strings = append(attr.strings, expr.Range().Start.Byte+1)
	return f.jsonString(value.AsString(), mode, f.jsonRange(expr, expr))
}

func (f *File) jsonString(text string, mode jsonStrings, place source.Range) hclsyntax.Expression {
	unknown := &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal}
	if limit := ExpressionLimit(text, mode == asTemplate); limit != "" {
		f.drop(place, Problem{Limit, firstLine(place), "This value is not analysed: " + limit + "."})
		return unknown
	}
	parse := hclsyntax.ParseExpression
	if mode == asTemplate {
		parse = hclsyntax.ParseTemplate
	}
	parsed, diags := parse([]byte(text), "", hcl.Pos{Line: 1, Column: 1, Byte: place.Start + 1})
	if diag := firstError(diags); diag != nil {
		f.drop(place, Problem{Syntax, place, diag.Summary + "."})
		return unknown
	}
	return parsed
}

// jsonOffset places a position from within Expr in the file. Such a position counts
// the decoded bytes of one string, from the offset at which that string starts.
func (a *Attr) jsonOffset(position int) int {
	i, _ := slices.BinarySearch(a.strings, position+1)
	if i == 0 {
		return a.Range.Start
	}
	text, at := a.Range.File.Text[:a.Range.End], a.strings[i-1]
	for left := position - at; left > 0 && at < len(text); {
		written, decoded := 1, 1
		if escape := jsonEscape.FindString(text[at:min(at+12, len(text))]); escape != "" {
			var char string
			_ = stdjson.Unmarshal([]byte(`"`+escape+`"`), &char) // The file has parsed.
			written, decoded = len(escape), len(char)
		}
		at, left = at+written, left-decoded
	}
	return at
}

var jsonEscape = regexp.MustCompile(`^(?i)(\\ud[89ab]..\\ud[c-f]..|\\u....|\\.)`)
