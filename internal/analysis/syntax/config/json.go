package config

import (
	"fmt"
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
		"resource": 2, "data": 2, "ephemeral": 2, "module": 1, "variable": 1, "output": 1, "provider": 1, "check": 1,
		"locals": 0, "terraform": 0, "moved": 0, "import": 0, "removed": 0,
	},
	"resource":  {"lifecycle": 0, "provisioner": 1, "connection": 0, "dynamic": 1},
	"data":      {"lifecycle": 0, "dynamic": 1},
	"provider":  {"dynamic": 1},
	"dynamic":   {"content": 0},
	"content":   {"dynamic": 1},
	"removed":   {"lifecycle": 0},
	"terraform": {"backend": 1, "cloud": 0, "required_providers": 0},
}

// jsonStrings says how the strings in an argument are read.
type jsonStrings uint8

const (
	asTemplate jsonStrings = iota
	asLiteral
	asExpression
)

func stringsOf(blockType, name string) jsonStrings {
	switch blockType + "." + name {
	case "variable.type", "moved.from", "moved.to", "removed.from", "import.to", "import.provider", "dynamic.iterator",
		"resource.provider", "data.provider", "module.providers", "lifecycle.ignore_changes", "lifecycle.replace_triggered_by",
		"resource.depends_on", "data.depends_on", "module.depends_on", "output.depends_on":
		return asExpression
	}
	if blockType == "" || blockType == "variable" {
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
		f.fillJSON(f.Body, object, nested)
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

func (f *File) fillJSON(block *Block, object hcl.Expression, nested map[string]int) {
	pairs, _ := hcl.ExprMap(object)
	for _, pair := range pairs {
		name := jsonName(pair.Key)
		if labels, isBlock := nested[name]; isBlock {
			f.addJSONBlocks(block, Block{Type: name, JSON: true, Header: f.jsonRange(pair.Key, pair.Key)}, labels, pair.Value)
		} else if name != "//" {
			block.Attrs = append(block.Attrs, &Attr{
				Name: name, Expr: f.jsonExpr(pair.Value, stringsOf(block.Type, name)), JSON: true,
				Range: f.jsonRange(pair.Key, pair.Value), NameRange: f.jsonRange(pair.Key, pair.Key),
			})
		}
	}
}

func (f *File) addJSONBlocks(parent *Block, header Block, labels int, value hcl.Expression) {
	for _, object := range jsonObjects(value) {
		if len(header.Labels) == labels {
			block := header
			block.Range = f.jsonRange(object, object)
			if labels > 0 {
				block.Range.Start = header.Header.Start
			} else {
				block.Header = firstLine(block.Range)
			}
			f.fillJSON(&block, object, jsonBlocks[block.Type])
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
				f.addJSONBlocks(parent, deeper, labels, pair.Value)
			}
		}
	}
}

func (f *File) jsonExpr(expr hcl.Expression, mode jsonStrings) hclsyntax.Expression {
	switch f.Source.Text[expr.Range().Start.Byte] {
	case '[':
		tuple := &hclsyntax.TupleConsExpr{}
		for _, element := range jsonObjects(expr) {
			tuple.Exprs = append(tuple.Exprs, f.jsonExpr(element, mode))
		}
		return tuple
	case '{':
		object := &hclsyntax.ObjectConsExpr{}
		pairs, _ := hcl.ExprMap(expr)
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: f.jsonExpr(pair.Key, mode), ValueExpr: f.jsonExpr(pair.Value, mode)})
		}
		return object
	}
	value, _ := expr.Value(nil)
	if value.Type() != cty.String || mode == asLiteral || (mode == asTemplate && !strings.Contains(value.AsString(), "{")) {
		return &hclsyntax.LiteralValueExpr{Val: value}
	}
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
	parsed, diags := parse([]byte(text), "", hcl.InitialPos)
	if diag := firstError(diags); diag != nil {
		f.drop(place, Problem{Syntax, place, diag.Summary + "."})
		return unknown
	}
	return parsed
}
