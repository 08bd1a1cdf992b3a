package fileread

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules/generated"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// An equivalents table gives, for each file function, the expression with the same value. @ stands for the writer.
type equivalents map[string]string

// ofContent hashes the argument, since the resource's own hashes are unknown whenever the file has to be written again.
func ofContent(argument string) equivalents {
	table := equivalents{"file": "@." + argument, "templatefile": "@." + argument, "filebase64": "base64encode(@." + argument + ")"}
	for _, hash := range hashes {
		table["file"+hash] = hash + "(@." + argument + ")"
	}
	return table
}

var hashes = []string{"md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512"}

var ofBase64 = equivalents{"file": "base64decode(@.content_base64)", "filebase64": "@.content_base64"}

var ofArchive = equivalents{
	"filemd5": "@.output_md5", "filesha1": "@.output_sha", "filesha256": "@.output_sha256", "filesha512": "@.output_sha512",
	"filebase64sha256": "@.output_base64sha256", "filebase64sha512": "@.output_base64sha512",
}

// fromWriter uses what the writer itself knows of the file.
func fromWriter(s *subject) (*rewrite, error) {
	if len(s.writers) != 1 || s.anyWriter(func(w *generated.Writer) bool { return w.Command != nil }) {
		return nil, nil
	}
	table, argument := s.equivalents()
	writer := s.writerReference()
	if writer == "" || slices.ContainsFunc(s.functions(), func(function string) bool { return table[function] == "" }) {
		return nil, nil
	}
	r := &rewrite{value: func(function string) string { return strings.ReplaceAll(table[function], "@", writer) }}
	r.title = "Use " + r.value(s.functions()[0]) + " in place of the file"
	if s.functions()[0] == "templatefile" {
		r.title += ", with templatestring"
	}
	if argument != "" && s.anyWriter(func(w *generated.Writer) bool { return isSecret(w, argument) }) {
		if output := s.plainOutput(); output != "" {
			return nil, refactor.Refuse("the content of %s is sensitive, and the output %s would show it. Mark that output sensitive first", writer, output)
		}
		r.notes = []string{"The content of " + writer + " is sensitive, so a resource that uses it may show one update in place."}
	}
	return r, nil
}

// equivalents returns the table for the writer, and the argument that holds its content.
func (s *subject) equivalents() (table equivalents, argument string) {
	if s.writers[0].Step.Type == "archive_file" {
		table = maps.Clone(ofArchive)
		if !s.anyWriter(func(w *generated.Writer) bool {
			return w.Decl.Step.Mode != address.Data || w.Awaits() != ""
		}) {
			table["filebase64"] = "filebase64(@.output_path)"
		}
		return table, ""
	}
	for _, argument := range []string{"content", "sensitive_content", "content_base64"} {
		mayBeUnset := func(w *generated.Writer) bool {
			// Of several sources, all but one are null.
			return w.Arg(argument).IsNull() || slices.ContainsFunc([]string{"content", "sensitive_content", "content_base64", "source"},
				func(other string) bool { return other != argument && !w.Arg(other).IsNull() })
		}
		switch {
		case s.anyWriter(mayBeUnset):
		case argument == "content_base64":
			return ofBase64, argument
		default:
			return ofContent(argument), argument
		}
	}
	return nil, ""
}

// isSecret reports whether a reference to the writer's content is sensitive, or may be by a schema that we lack.
func isSecret(w *generated.Writer, argument string) bool {
	content := w.Attr(argument)
	return content.Has(term.Sensitive) || content.Contains(func(part *term.Term) bool { return part.Owner() != nil && part.Has(term.Secret) })
}

// writerReference returns an expression that means the writing instance in every read, or "".
func (s *subject) writerReference() string {
	block := s.writers[0].Step.Block().String()
	candidates := []string{block + s.reads[0].Writers[0].Key.String(), block + "[each.key]", block + "[count.index]", block + "[each.value]"}
	for _, name := range s.Bound {
		candidates = append(candidates, block+"["+name+"]", block+"["+name+".key]", block+"["+name+".value]")
	}
	if written, ok := strings.CutSuffix(s.Attr.TextOf(s.Args[0]), "."+generated.PathArgument(s.writers[0])); ok {
		candidates = slices.Insert(candidates, 0, written)
	}
	for _, text := range candidates {
		expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
		if !diags.HasErrors() && !slices.ContainsFunc(s.reads, func(read *generated.Read) bool {
			return !read.Body.Eval(expr).Assume(read.When).Equal(read.Writers[0].Ref())
		}) {
			return text
		}
	}
	return ""
}
