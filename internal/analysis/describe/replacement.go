package describe

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
)

var effectWords = map[catalog.Effect]string{
	catalog.NotKnown: "is not known", catalog.NoChange: "changes nothing", catalog.Updates: "updates",
	catalog.MayReplace: "may replace", catalog.Replaces: "replaces",
}

// replacementSections say what an edit of each argument does. The schema may be nil.
func replacementSections(schema *catalog.Schema) (sections []Section) {
	if schema == nil {
		return nil
	}
	paths := slices.Sorted(maps.Keys(schema.Attributes))
	add := func(title string, lines []string) {
		if len(lines) > 0 {
			sections = append(sections, Section{title, lines})
		}
	}
	edits := editsByEffect(schema, paths)
	add("An edit replaces the object:", wrapped(edits[catalog.Replaces]))
	var conditions, unexplained, kept, defaults, computed, counts []string
	for _, path := range edits[catalog.MayReplace] {
		if a := schema.Attribute(path); a != nil && a.Condition != nil {
			conditions = append(conditions, path+", if "+a.Condition.Text)
		} else {
			unexplained = append(unexplained, path)
		}
	}
	add("An edit may replace it:", append(conditions, wrapped(unexplained)...))
	add("An edit updates it in place:", wrapped(edits[catalog.Updates]))
	add("An edit changes nothing:", wrapped(edits[catalog.NoChange]))
	add("What an edit does is not known:", wrapped(edits[catalog.NotKnown]))
	for _, path := range paths {
		a, top := schema.Attributes[path], !strings.Contains(path, ".")
		switch {
		case !a.Required && !a.Optional:
			if top {
				computed = append(computed, path)
			}
		case a.Default != cty.NilVal && top:
			defaults = append(defaults, path+" = "+string(hclwrite.TokensForValue(a.Default).Bytes()))
		case a.Unset == catalog.NoChange && a.Edit != catalog.NoChange && top:
			kept = append(kept, path)
		}
		if differs := a.Nesting != catalog.NotBlock || a.Set != a.Edit || (a.Unset != a.Edit && a.Unset != catalog.NoChange); a.Optional && top && differs && max(a.Set, a.Unset) >= catalog.MayReplace {
			counts = append(counts, path+": adding it "+effectWords[a.Set]+", removing it "+effectWords[a.Unset])
		}
	}
	add("Adding and removing:", counts)
	add("The object keeps its value if this is removed:", wrapped(kept))
	add("Defaults:", wrapped(defaults))
	add("Computed:", wrapped(computed))
	if schema.Version != "" {
		add("These facts are from:", []string{"the provider " + schema.Provider + " " + schema.Version})
	}
	return sections
}

// editsByEffect lists the arguments. A block whose arguments all have one effect stands for them, as "block.*".
func editsByEffect(schema *catalog.Schema, paths []string) map[catalog.Effect][]string {
	edits := map[catalog.Effect][]string{}
	isArgument := func(a *catalog.Attribute) bool { return a.Nesting == catalog.NotBlock && (a.Required || a.Optional) }
	for i := 0; i < len(paths); i++ {
		a, end, inside := schema.Attributes[paths[i]], i+1, map[catalog.Effect]bool{}
		if isArgument(a) {
			edits[a.Edit] = append(edits[a.Edit], paths[i])
			continue
		}
		hasCondition := false
		for ; end < len(paths) && strings.HasPrefix(paths[end], paths[i]+"."); end++ {
			if inner := schema.Attributes[paths[end]]; isArgument(inner) {
				inside[inner.Edit], hasCondition = true, hasCondition || inner.Condition != nil
			}
		}
		if len(inside) == 1 && !hasCondition {
			for effect := range inside {
				edits[effect] = append(edits[effect], paths[i]+".*")
			}
			i = end - 1
		}
	}
	return edits
}

// wrapped lists items on lines that fit a terminal.
func wrapped(items []string) (lines []string) {
	const width = 96
	for i, item := range items {
		if i < len(items)-1 {
			item += ","
		}
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(item) < width {
			lines[last] += " " + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}
