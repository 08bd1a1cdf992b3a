package settings

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfls-ext/tfls-ext/internal/analysis/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/layout"
	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/term"
)

func (r *reader) deployments(body *config.Block) map[string][]layout.Deployment {
	byRoot := map[string][]layout.Deployment{}
	for name, block := range named(body, "deployment") {
		r.allow(block, []string{"root", "var_files", "variables", "workspace", "account"}, nil)
		root := r.root(block)
		if slices.ContainsFunc(byRoot[root], func(d layout.Deployment) bool { return d.Name == name }) {
			r.fail(block.Header, "the root %s has two deployments named %q", r.tree.Rel(root), name)
		}
		byRoot[root] = append(byRoot[root], layout.Deployment{
			Name: name, Inputs: r.inputs(block, root), Workspace: r.text(block.Attr("workspace")), Accounts: r.accounts(block.Attr("account")),
		})
	}
	return byRoot
}

func (r *reader) root(deployment *config.Block) string {
	dir, at := r.tree.Root(), deployment.Header
	if attr := deployment.Attr("root"); attr != nil {
		dir, at = r.path(r.text(attr), attr), attr.Range
	}
	if entries, err := r.tree.Dir(dir); err != nil {
		r.fail(at, "the root %s is not a directory that exists", r.tree.Rel(dir))
	} else if !slices.ContainsFunc(entries, func(e source.Entry) bool { return config.IsConfig(e.Name) }) {
		r.fail(at, "there are no Terraform files in %q: set root to the directory in which you run the plan", r.tree.Rel(dir))
	}
	return r.tree.Resolve(dir)
}

// path returns where a path in the file leads. It cannot leave the workspace.
func (r *reader) path(name string, attr *config.Attr) string {
	path := filepath.Join(r.tree.Root(), filepath.FromSlash(name))
	if filepath.IsAbs(name) || !source.Within(r.tree.Root(), path) || !source.Within(r.tree.Root(), r.tree.Resolve(path)) {
		r.fail(attr.Range, "%q must be a path inside the workspace, relative to this file", name)
		return r.tree.Root()
	}
	return path
}

func (r *reader) inputs(deployment *config.Block, root string) []layout.Input {
	var inputs []layout.Input
	for name, element := range r.texts(deployment.Attr("var_files")) {
		path := r.path(name, element)
		if kind, found := r.tree.Kind(path); !found || kind != source.Regular {
			r.fail(element.Range, "the var file %s does not exist; paths start at this file's directory, not at the root's", name)
		}
		inputs = append(inputs, layout.Input{File: path})
	}
	var declared []string
	if deployment.Attr("variables") != nil {
		declared = slices.Concat(config.ReadOutline(r.tree, root, false).Variables, config.ReadOutline(r.tree, root, true).Variables)
	}
	for name, attr := range r.entries(deployment.Attr("variables")) {
		if !slices.Contains(declared, name) {
			r.fail(attr.Range, "the root %s declares no variable %q", r.tree.Rel(root), name)
		}
		value := r.value(attr)
		if !value.Known() || value.Contains(isInfinite) {
			r.fail(attr.Range, "the value of %s is not one that a variable can have", name)
			continue
		}
		inputs = append(inputs, layout.Input{Name: name, Value: string(hclwrite.TokensForValue(value.Value()).Bytes()), HCL: true})
	}
	return inputs
}

func isInfinite(t *term.Term) bool {
	return t.Kind == term.Scalar && !t.IsNull() && t.Value().Type() == cty.Number && t.Value().AsBigFloat().IsInf()
}

var (
	awsAccount        = regexp.MustCompile(`^\d{12}$`)
	azureSubscription = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
)

// accounts reads a map by provider, or one ID whose form tells the provider.
func (r *reader) accounts(attr *config.Attr) map[string]string {
	if attr == nil {
		return nil
	}
	accounts := map[string]string{}
	if _, isMap := attr.Expr.(*hclsyntax.ObjectConsExpr); isMap {
		for provider, value := range r.entries(attr) {
			if accounts[provider] = r.text(value); accounts[provider] == "" {
				r.fail(value.Range, "the account of %s is empty", provider)
			}
		}
		return accounts
	}
	switch id := r.text(attr); {
	case awsAccount.MatchString(id):
		accounts["aws"] = id
	case azureSubscription.MatchString(id):
		accounts["azurerm"] = id
	default:
		r.fail(attr.Range, "%q is neither an AWS account ID nor an Azure subscription ID; name its provider, as in account = { google = %[1]q }", id)
	}
	return accounts
}
