package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// countedConfig is a random configuration with a block, terraform_data.x or module.x, that counts over a list.
// Its choices are made once, so that it can be rendered again with an element dropped.
type countedConfig struct {
	seed  uint64
	names []string
	// kind is how the elements are written, source where the list is, and baseline what the product is told.
	kind, source, baseline string
	duplicate              bool
}

var awkwardNames = []string{"web", "api", "10", "9", "Z", "é", "a b", `q"t`, "${x}", "jobs", "db.main"}

func oneOf[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func newCountedConfig(seed uint64) countedConfig {
	r := rand.New(rand.NewPCG(seed, 1))
	c := countedConfig{
		seed:      seed,
		kind:      oneOf(r, "strings", "strings", "numbers", "objects", "mixed objects", "map", "set", "split"),
		source:    oneOf(r, "local", "local", "default", "tfvars", "caller", "two callers"),
		baseline:  oneOf(r, "files", "files", "git", "state", "edited"),
		duplicate: r.IntN(25) == 0,
	}
	for _, i := range r.Perm(len(awkwardNames))[:3+r.IntN(2)] {
		if c.names = append(c.names, awkwardNames[i]); c.kind == "numbers" {
			c.names[len(c.names)-1] = fmt.Sprint(7 + 3*i)
		}
	}
	if c.kind == "map" || c.kind == "set" {
		slices.Sort(c.names)
	} else if c.duplicate {
		c.names = append(c.names, c.names[1])
	}
	return c
}

func (c countedConfig) inModule() bool { return strings.Contains(c.source, "caller") }

// literals returns the list and one parallel to it, for some of the names.
func (c countedConfig) literals(names []string) (list, parallel string) {
	var items, sizes []string
	for _, name := range names {
		quoted, position := address.Quote(name), slices.Index(c.names, name)
		sizes = append(sizes, fmt.Sprintf(`"size-%d"`, position))
		items = append(items, map[string]string{
			"strings": quoted, "set": quoted, "numbers": name, "split": quoted[1 : len(quoted)-1],
			"objects":       fmt.Sprintf("{ name = %s, port = %d }", quoted, position),
			"mixed objects": fmt.Sprintf("{ name = %s, port = %s }", quoted, []string{"1", `"two"`, "true", "[4]"}[position%4]),
			"map":           fmt.Sprintf("%s = %d", quoted, position),
		}[c.kind])
	}
	switch c.kind {
	case "map":
		list = "{ " + strings.Join(items, ", ") + " }"
	case "split":
		list = `"` + strings.Join(items, ",") + `"`
	default:
		list = "[" + strings.Join(items, ", ") + "]"
	}
	return list, "[" + strings.Join(sizes, ", ") + "]"
}

// files renders the configuration without one of its elements, or with all if that is "".
// It also returns the address to convert.
func (c countedConfig) files(without string) (files map[string]string, target string) {
	names := slices.DeleteFunc(slices.Clone(c.names), func(name string) bool { return name == without })
	list, parallel := c.literals(names)
	body, target := c.body()
	variables := "variable \"on\" {\n  default = true\n}\n"
	if c.source == "local" {
		if c.kind == "set" {
			list = "toset(" + list + ")"
		}
		body = strings.NewReplacer("var.items", "local.items", "var.sizes", "local.sizes").Replace(body)
		return map[string]string{"main.tf": body, "leaf/main.tf": leafModule, "inputs.tf": variables + "locals {\n  items = " + list + "\n  sizes = " + parallel + "\n}\n"}, target
	}
	declared := map[string]string{"set": "set(string)", "numbers": "list(number)", "objects": "list(object({ name = string, port = number, tier = optional(string, \"low\") }))"}[c.kind]
	if declared != "" {
		declared = "  type = " + declared + "\n"
	}
	files = map[string]string{"main.tf": body, "leaf/main.tf": leafModule}
	if c.source == "default" {
		files["inputs.tf"] = variables + "variable \"items\" {\n" + declared + "  default = " + list + "\n}\nvariable \"sizes\" {\n  default = " + parallel + "\n}\n"
		return files, target
	}
	files["inputs.tf"] = variables + "variable \"items\" {\n" + declared + "}\nvariable \"sizes\" {}\n"
	if c.source == "tfvars" {
		files["terraform.tfvars"] = "items = " + list + "\nsizes = " + parallel + "\n"
		return files, target
	}
	nested := map[string]string{}
	for name, text := range files {
		nested["shared/"+name] = text
	}
	const call = "module %q {\n  source = \"./shared\"\n  %s\n  items = %s\n  sizes = %s\n}\noutput %[1]q {\n  value = module.%[1]s\n}\n"
	nested["inputs.tf"] = fmt.Sprintf(call, "a", "", list, parallel)
	if c.source == "two callers" {
		slices.Reverse(names)
		list, parallel = c.literals(names)
		if c.kind == "map" || c.kind == "set" {
			list, parallel = c.literals(slices.Sorted(slices.Values(names)))
		}
		nested["inputs.tf"] += fmt.Sprintf(call, "b", `for_each = toset(["p", "q"])`, list, parallel)
	}
	return nested, target
}

const leafModule = `variable "input" {}
resource "terraform_data" "this" {
  triggers_replace = var.input
}
output "id" {
  value = terraform_data.this.id
}
`

// body returns the counted block, its followers and the references to it.
func (c countedConfig) body() (text, target string) {
	r := rand.New(rand.NewPCG(c.seed, 2))
	measured := map[string]string{"split": `split(",", var.items)`}[c.kind]
	if measured == "" {
		measured = "var.items"
	}
	list := map[string]string{"map": "keys(var.items)", "set": oneOf(r, "tolist(var.items)", "sort(var.items)")}[c.kind]
	if list == "" {
		list = measured
	}
	length := "length(" + measured + ")"
	counts := []string{length, length, `"${` + length + `}"`, "var.on ? " + length + " : 0", "!var.on ? 0 : " + length, "local.n", "var.on && " + length + " > 0 ? local.n : 0"}
	count := oneOf(r, counts...)
	if r.IntN(12) == 0 && c.baseline != "edited" && c.kind != "map" {
		count = fmt.Sprint(len(c.names))
	}
	element := oneOf(r, list+"[count.index]", "element("+list+", count.index)")
	name := element
	if strings.Contains(c.kind, "objects") {
		name = oneOf(r, element+".name", element+`["name"]`, "lookup("+element+`, "name")`)
	}
	values := []string{name}
	extras := []string{
		element, `"n-${` + name + `}"`, "var.sizes[count.index]", "element(var.sizes, count.index)", "{ " + name + " = 1 }",
		`[for each in ["u", "v"] : "${each}${` + name + `}"]`, `[for count in [{ index = 7 }] : count.index]`,
	}
	if c.kind == "map" {
		extras = append(extras, "values(var.items)[count.index]", "var.items["+element+"]")
	}
	if !c.inModule() || r.IntN(8) == 0 {
		extras = append(extras, `cidrsubnet("10.0.0.0/16", 8, count.index + 1)`, `element(["even", "odd"], count.index)`, `"host-${count.index}"`)
	}
	for range r.IntN(4) {
		values = append(values, oneOf(r, extras...))
	}
	target = oneOf(r, "terraform_data.x", "terraform_data.x", "module.x")
	text = "locals {\n  n = " + length + "\n}\n"
	if target == "module.x" {
		text += fmt.Sprintf("module \"x\" {\n  source = \"./leaf\"\n  count = %s\n  input = [%s]\n}\n", count, strings.Join(values, ", "))
	} else {
		provisioner := ""
		if !c.inModule() && r.IntN(6) == 0 {
			provisioner = "  provisioner \"local-exec\" {\n    when = destroy\n    command = \"echo ${count.index}\"\n  }\n"
		}
		text += fmt.Sprintf("resource \"terraform_data\" \"x\" {\n  count = %s\n  input = %s\n  triggers_replace = [%s]\n%s}\n", count, name, strings.Join(values, ", "), provisioner)
	}
	return strings.ReplaceAll(text+followers(r, count, target)+references(r, target), "@", target), target
}

func followers(r *rand.Rand, count, target string) (text string) {
	for i := range r.IntN(3) {
		lifecycle := ""
		if target != "module.x" && r.IntN(3) == 0 {
			lifecycle = "  lifecycle {\n    replace_triggered_by = [@[count.index]]\n  }\n"
		}
		text += fmt.Sprintf("resource \"terraform_data\" \"follower%d\" {\n  count = %s\n  triggers_replace = %s\n%s}\n", i,
			oneOf(r, count, "length(@)", "length(@[*].id)"),
			oneOf(r, "@[count.index].id", "element(@.*.id, count.index)", "element(@[*].id, count.index)", "element(@, count.index).id", "@.*.id[count.index]"), lifecycle)
	}
	return text
}

var referenceForms = map[string]string{
	"splat": "@[*].id", "old_splat": `"${join(",", @.*.id)}"`, "first": "@[0].id", "old_first": "@.1.id", "wraps": "element(@[*].id, 7)",
	"tried": `try(@[0].id, "none")`, "past_end": `try(@[9].id, "none")`, "tried_splat": "try(@[*].id, [])", "loop": `[for i, r in @ : "${i}:${r.id}"]`,
	"whole": "@", "size": "length(@[*].id)", "last": "@[length(@) - 1].id", "old_pick": "@.*.id[0]", "shadow": "[for key in [1, 0] : @[key].id]",
	"keyed": "{ for i, r in @ : i => r.id }", "padded": `element(concat(@[*].id, [""]), 0)`, "heredoc": "<<-T\n    %{for id in @[*].id}${id},%{endfor}\n  T",
}

func references(r *rand.Rand, target string) (text string) {
	for _, name := range slices.Sorted(maps.Keys(referenceForms)) {
		if r.IntN(4) == 0 {
			text += fmt.Sprintf("output %q {\n  value = %s\n}\n", name, referenceForms[name])
		}
	}
	if r.IntN(2) == 0 {
		lifecycle := ""
		if target != "module.x" && r.IntN(4) == 0 {
			lifecycle = "  lifecycle {\n    replace_triggered_by = [@]\n  }\n"
		}
		text += fmt.Sprintf("resource \"terraform_data\" \"reader\" {\n  count = 2\n  triggers_replace = %s\n  depends_on = [%s]\n%s}\n",
			oneOf(r, "@[count.index].id", "element(@[*].id, count.index + 5)", "@[*].id"), oneOf(r, "@", "@[0]"), lifecycle)
	}
	return text
}
