package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
)

// rowBudget bounds the rows of one type. A few types nest their blocks into many thousands of paths.
const rowBudget = 1200

func table(p *provider, resources map[string]*resource) ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# Written by `make facts` from the provider's binary. Do not edit.\nformat\t%s\nprovider\t%s\t%s\n", catalog.SchemaFormat, p.name, p.version)
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		r := resources[name]
		out.WriteString("\n" + name)
		if r.legacy {
			out.WriteString("\tlegacy")
		}
		out.WriteString("\n")
		if err := writeRows(&out, &r.node, 1, depthWithinBudget(&r.node)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return out.Bytes(), nil
}

func depthWithinBudget(body *node) (depth int) {
	for level, rows := []*node{body}, 0; len(level) > 0; depth++ {
		var next []*node
		for _, n := range level {
			next = slices.AppendSeq(next, maps.Values(n.children))
		}
		if level, rows = next, rows+len(next); rows > rowBudget {
			break
		}
	}
	return depth
}

func writeRows(out *bytes.Buffer, parent *node, depth, deepest int) error {
	for _, n := range parent.sorted() {
		facts := n.Attribute
		if facts.Nesting != catalog.NotBlock && (!n.settable() || n.wire.IsMapType()) {
			// A path names nothing in a map of objects, and no edit reaches into what is only computed.
			facts.Nesting, facts.Type = catalog.NotBlock, n.wire
		}
		row, err := facts.Row()
		if err != nil {
			return fmt.Errorf("%s: %w", n.name, err)
		}
		fmt.Fprintf(out, "%s%s\t%s\n", strings.Repeat(" ", depth), n.name, row)
		if facts.Nesting != catalog.NotBlock && depth < deepest {
			if err := writeRows(out, n, depth+1, deepest); err != nil {
				return err
			}
		}
	}
	return nil
}
