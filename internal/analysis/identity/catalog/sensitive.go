package catalog

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
)

// sensitiveFormat is the version of the format of sensitive.tsv.
const sensitiveFormat = "1"

//go:embed data/schemas/sensitive.tsv
var sensitiveTable string

type schemaName struct{ block, resourceType string }

var sensitivePaths = sync.OnceValue(func() map[schemaName][]string {
	paths := map[schemaName][]string{}
	for line := range strings.Lines(sensitiveTable) {
		switch fields := strings.Fields(line); fields[0] {
		case "format":
			if fields[1] != sensitiveFormat {
				panic(fmt.Sprintf("built-in catalogue: sensitive.tsv has the format %s, not %s", fields[1], sensitiveFormat))
			}
		case "resource", "data", "ephemeral", "provider":
			paths[schemaName{fields[0], fields[1]}] = fields[2:]
		}
	}
	return paths
})

// SensitivePaths returns the attributes that a provider's schema marks sensitive or write-only. Block is resource,
// data, ephemeral or provider. A dot in a path enters a nested block or object. The result must not be changed.
func (*Catalog) SensitivePaths(block, resourceType string) []string {
	return sensitivePaths()[schemaName{block, resourceType}]
}
