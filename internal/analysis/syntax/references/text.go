package references

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Unexplained searches a file for a symbol as text, and returns the first occurrence of which the index cannot say
// what it is. It can for a reference, a name that an inner scope defines, a comment and a plain string.
func Unexplained(file *config.File, symbol Symbol) (source.Range, bool) {
	if !strings.Contains(file.Source.Text, symbol.Name) {
		return source.Range{}, false
	}
	words := strings.Split(regexp.QuoteMeta(symbol.String()), `\.`)
	pattern := regexp.MustCompile(`[\pL\pN_-]*` + strings.Join(words, `\s*\.\s*`) + `[\pL\pN_-]*`)
	var explained []source.Range
	for _, match := range pattern.FindAllStringIndex(file.Source.Text, -1) {
		at := file.Source.Range(match[0], match[1])
		if strings.Join(strings.Fields(at.Text()), "") != symbol.String() {
			continue
		}
		if explained == nil {
			explained = understood(file)
		}
		at.End = at.Start + 1
		if !slices.ContainsFunc(explained, func(known source.Range) bool { return known.Contains(at) }) {
			return at, true
		}
	}
	return source.Range{}, false
}

// understood returns the parts of a file that are known to be a traversal, a comment or plain text.
func understood(file *config.File) []source.Range {
	known := comments(file)
	for _, block := range file.Body.Blocks {
		block.Walk(func(site config.Site) bool {
			if site.Attr.JSON {
				if len(site.Path) == 1 && hasKnownStrings(site) {
					known = append(known, site.Attr.Range)
				}
				return false
			}
			switch e := site.Node().(type) {
			case *hclsyntax.ScopeTraversalExpr, *hclsyntax.LiteralValueExpr:
				if _, isReference := At(site); isReference || isPlain(site) {
					known = append(known, site.Range())
				}
			case *hclsyntax.TemplateExpr:
				if _, quoted := At(site); quoted {
					known = append(known, site.Range())
				}
			case *hclsyntax.RelativeTraversalExpr:
				for _, step := range e.Traversal {
					known = append(known, site.Attr.RangeOf(step.SourceRange()))
				}
			}
			return true
		})
	}
	return known
}

// isPlain reports whether a traversal or a literal that is no reference is sure to be read as none.
func isPlain(site config.Site) bool {
	role := site.Role()
	return role != config.Dependency && role != config.Target
}

// hasKnownStrings reports whether it is known how Terraform reads the strings of an argument in JSON. In the blocks
// where it takes addresses, an argument that we do not know may be one.
func hasKnownStrings(site config.Site) bool {
	switch site.Blocks[len(site.Blocks)-1].Type {
	case "lifecycle", "action_trigger", "run", "plan_options", "import":
		return site.Role() != config.Value || slices.Contains([]string{"condition", "enabled", "id", "identity", "for_each"}, site.Attr.Name)
	}
	return true
}

var jsonComment = regexp.MustCompile(`"//"\s*:\s*"(\\.|[^"\\])*"`)

func comments(file *config.File) []source.Range {
	found := []source.Range{}
	if file.Body.JSON {
		for _, match := range jsonComment.FindAllStringIndex(file.Source.Text, -1) {
			found = append(found, file.Source.Range(match[0], match[1]))
		}
		return found
	}
	tokens, _ := hclsyntax.LexConfig([]byte(file.Source.Text), "", hcl.InitialPos)
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			found = append(found, file.Source.Range(token.Range.Start.Byte, token.Range.End.Byte))
		}
	}
	return found
}
