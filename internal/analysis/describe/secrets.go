package describe

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// Which part of a value is secret: one of these, or the entries of one name at any depth.
const (
	wholeValue = ""
	eachValue  = "*"
)

// secrets are the values of a root that flow into something sensitive. Terraform's marks
// spread only onwards, so it would show a local that a module then takes as its password.
type secrets struct {
	parts map[valueName][]string
	// nodes are the places where each module is loaded.
	nodes    map[*config.Module][]*eval.Node
	followed map[flow]bool
}

type valueName struct {
	module     *config.Module
	kind, name string
}

// flow is an expression that yields a secret, with the names that it sees.
type flow struct {
	module *config.Module
	expr   hclsyntax.Expression
	part   string
	bound  *binding
}

// binding is a name that stands for the elements of a collection.
type binding struct {
	key, value string
	collection hclsyntax.Expression
	outer      *binding
}

func findSecrets(root *eval.Config) *secrets {
	s := &secrets{parts: map[valueName][]string{}, nodes: map[*config.Module][]*eval.Node{}, followed: map[flow]bool{}}
	for node := range root.Top.All() {
		s.nodes[node.Module] = append(s.nodes[node.Module], node)
	}
	for _, module := range root.Modules {
		s.findIn(module)
	}
	return s
}

func (s *secrets) findIn(module *config.Module) {
	for name, block := range module.Variables {
		if block.Attr("sensitive").Is(true) || block.Attr("ephemeral").Is(true) {
			s.add(valueName{module, "var", name}, wholeValue)
		}
	}
	// These are often built from harmless values, so only what they take as it is counts.
	suspect := func(decl *config.Decl, attr *config.Attr) {
		if _, plain := config.Unwrap(attr.Expr).(*hclsyntax.ScopeTraversalExpr); plain {
			s.followArgument(module, decl, attr, wholeValue)
		}
	}
	for _, block := range module.Outputs {
		if block.Attr("sensitive").Is(true) && block.Attr("value") != nil {
			suspect(nil, block.Attr("value"))
		}
	}
	for name, attr := range module.Locals {
		if soundsSecret(name) {
			suspect(nil, attr)
		}
	}
	for _, decl := range module.Decls {
		for _, attr := range decl.Attrs {
			if soundsSecret(attr.Name) {
				suspect(decl, attr)
			}
		}
	}
}

// soundsSecret stands in for the providers' schemas, which say what is sensitive but are not loaded.
func soundsSecret(name string) bool {
	name = strings.ToLower(name)
	// These only make a request repeatable, and usually hold the object's name.
	if name == "creation_token" || name == "idempotency_token" || name == "client_request_token" {
		return false
	}
	return slices.ContainsFunc([]string{
		"password", "passwords", "password_wo", "passphrase", "secret", "secret_string", "secret_data", "secret_value", "secret_key", "token",
		"private_key", "private_key_pem", "api_key", "access_key", "credentials", "connection_string", "plaintext_value",
	}, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// add notes a secret, and all that it is made from.
func (s *secrets) add(value valueName, part string) {
	if slices.Contains(s.parts[value], part) {
		return
	}
	s.parts[value] = append(s.parts[value], part)
	switch value.kind {
	case "local":
		s.followArgument(value.module, nil, value.module.Locals[value.name], part)
	case "output":
		s.followArgument(value.module, nil, value.module.Outputs[value.name].Attr("value"), part)
	default:
		for _, node := range s.nodes[value.module] {
			if node.Call != nil {
				s.followArgument(node.Parent.Module, node.Call, node.Call.Attr(value.name), part)
			}
		}
	}
}

func (s *secrets) followArgument(module *config.Module, decl *config.Decl, attr *config.Attr, part string) {
	if attr == nil {
		return
	}
	f := flow{module: module, expr: attr.Expr, part: part}
	if decl != nil && decl.Attr("for_each") != nil {
		f.bound = &binding{value: "each", collection: decl.Attr("for_each").Expr}
	}
	s.follow(f)
}

// keepsEntries lists the functions whose result holds the entries of their arguments under the same names.
var keepsEntries = []string{"merge", "try", "coalesce", "concat", "flatten", "tomap", "tolist", "toset"}

func (s *secrets) follow(f flow) {
	if f.expr == nil || s.followed[f] {
		return
	}
	s.followed[f] = true
	next := func(part string, exprs ...hclsyntax.Expression) {
		for _, expr := range exprs {
			s.follow(flow{f.module, expr, part, f.bound})
		}
	}
	switch e := config.Unwrap(f.expr).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		s.followReference(f, e.Traversal)
	case *hclsyntax.ConditionalExpr:
		next(f.part, e.TrueResult, e.FalseResult)
	case *hclsyntax.IndexExpr:
		next(f.part, e.Collection)
	case *hclsyntax.ForExpr:
		f.bound = &binding{e.KeyVar, e.ValVar, e.CollExpr, f.bound}
		next(within(f.part, ""), e.ValExpr)
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			key, _ := (&config.Attr{Expr: item.KeyExpr}).ConstantString()
			next(within(f.part, key), item.ValueExpr)
		}
	case *hclsyntax.TupleConsExpr:
		next(within(f.part, ""), e.Exprs...)
	default:
		part := wholeValue
		if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && slices.Contains(keepsEntries, call.Name) {
			part = f.part
		}
		(&config.Attr{Expr: e}).Walk(func(site config.Site) bool {
			if site.Node() != e {
				next(part, site.Node())
			}
			return site.Node() == e
		})
	}
}

// within returns the secret part of one entry of a collection.
func within(part, key string) string {
	if part == eachValue || part == key {
		return wholeValue
	}
	return part
}

func (s *secrets) followReference(f flow, traversal hcl.Traversal) {
	root, name := traversal.RootName(), address.NameAt(traversal, 1)
	// partAfter returns what is secret of the value that the first steps name.
	partAfter := func(steps int, whole string) string {
		switch last := address.NameAt(traversal, len(traversal)-1); {
		case f.part != wholeValue && (f.part != eachValue || len(traversal) <= steps):
			return f.part
		case len(traversal) > steps && last != "":
			return last
		}
		return whole
	}
	for b := f.bound; b != nil; b = b.outer {
		// Keys are part of addresses, which are never secret.
		switch isEach := root == "each"; {
		case root == b.key || (isEach && name == "key"):
			return
		case root == b.value:
			steps := 1
			if isEach {
				steps = 2
			}
			s.follow(flow{f.module, b.collection, partAfter(steps, eachValue), b.outer})
			return
		}
	}
	switch root {
	case "var", "local":
		s.add(valueName{f.module, root, name}, partAfter(2, wholeValue))
	case "module":
		s.followOutputs(f, name, traversal)
	}
}

func (s *secrets) followOutputs(f flow, call string, traversal hcl.Traversal) {
	for _, node := range s.nodes[f.module] {
		child := node.Child(call)
		for at := 2; child != nil && at < min(len(traversal), 4); at++ {
			if name := address.NameAt(traversal, at); child.Module.Outputs[name] != nil {
				s.add(valueName{child.Module, "output", name}, wholeValue)
			}
		}
	}
}

// conceal is an eval.Options.Conceal.
func (s *secrets) conceal(module *config.Module, kind, name string, value *term.Term) *term.Term {
	if soundsSecret(name) {
		return hide(value)
	}
	for _, part := range s.parts[valueName{module, kind, name}] {
		if part == wholeValue || (part == eachValue && !value.IsMapping()) {
			return hide(value)
		}
		value = hideEntries(value, func(key string) bool { return part == eachValue || key == part })
	}
	return hideEntries(value, soundsSecret)
}

// hide spares a switch such as create_password, whose mark would spread to all that hangs on it.
func hide(value *term.Term) *term.Term {
	if value.IsNull() || value.Equal(term.True) || value.Equal(term.False) {
		return value
	}
	return value.Marked(term.Sensitive)
}

// hideEntries hides the entries, at any depth, whose key matches.
func hideEntries(value *term.Term, secret func(key string) bool) *term.Term {
	switch {
	case !value.Contains(func(t *term.Term) bool { return slices.ContainsFunc(t.Keys, secret) }):
		return value
	case value.IsMapping():
		entries := map[string]*term.Term{}
		for i, key := range value.Keys {
			if secret(key) {
				entries[key] = hide(value.Part(i))
			} else {
				entries[key] = hideEntries(value.Part(i), secret)
			}
		}
		return term.NewObject(entries)
	case value.IsSequence():
		elements := value.Parts()
		for i := range elements {
			elements[i] = hideEntries(elements[i], secret)
		}
		return term.NewTuple(elements...)
	case value.Kind == term.Cond:
		return value.MapBranches(func(branch *term.Term) *term.Term { return hideEntries(branch, secret) })
	}
	return hide(value)
}
