package e2e

import (
	"slices"
	"strings"
)

// reference reads a generated block, in a form that suits the block as it now is.
type reference struct {
	target *block
	style  int
	// local names the local that holds the expression, if it is not written in place.
	local string
}

var (
	singleForms = []string{"@.id", `"${@.id}"`, `try(@.id, "none")`, "@[*].id", "[for r in [@] : r.id]"}
	keyedForms  = []string{"[for r in @ : r.id]", "values(@)[*].id", "keys(@)", "length(@)", `try(@["web"].id, "none")`}
	// anyCountForms hold for any number of instances, and longCountForms need two.
	anyCountForms = []string{
		"@[*].id", `"${join(",", @.*.id)}"`, `try(@[0].id, "none")`, `try(@[9].id, "none")`, "try(@[*].id, [])", "@", "length(@[*].id)",
		`[for i, r in @ : "${i}:${r.id}"]`, "{ for i, r in @ : i => r.id }", `element(concat(@[*].id, [""]), 0)`,
		"<<-T\n    %{for id in @[*].id}${id},%{endfor}\n  T",
	}
	longCountForms = slices.Concat(anyCountForms, []string{
		"@[0].id", "@.1.id", "element(@[*].id, 7)", "@[length(@) - 1].id", "@.*.id[0]", "[for key in [1, 0] : @[key].id]",
	})
)

func (r *reference) expression() string {
	target, forms := r.target, longCountForms
	switch {
	case target.repetition == single:
		forms = singleForms
	case target.repetition == keyed:
		forms = keyedForms
	case target.repetition == optional || target.guarded || target.tagInList:
		forms = anyCountForms
	}
	form := spelling(r.style, forms...)
	// A whole local_file is partly sensitive, and a heredoc cannot stand inside a line.
	if form == "@" && target.kind == "local_file" || strings.HasPrefix(form, "<<") && r.local == "" {
		form = "@[*].id"
	}
	return strings.ReplaceAll(form, "@", target.outside())
}

// alive leaves out the references that went with a deleted block.
func alive(references []*reference) []*reference {
	return slices.DeleteFunc(slices.Clone(references), func(r *reference) bool { return r.target.deleted })
}

// uses returns what is written where the references are used.
func uses(references []*reference) (texts []string) {
	for _, r := range alive(references) {
		if r.local != "" {
			texts = append(texts, "local."+r.local)
		} else {
			texts = append(texts, r.expression())
		}
	}
	return texts
}
