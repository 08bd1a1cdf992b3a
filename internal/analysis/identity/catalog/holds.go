package catalog

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed data/replacement/holds.tsv
var holdsTable string

var builtinHolds = sync.OnceValue(func() map[string]string {
	holds := map[string]string{}
	for _, row := range rowsOf("holds.tsv", holdsTable) {
		for resourceType := range strings.FieldsSeq(row[0]) {
			holds[resourceType] = row[1]
		}
	}
	return holds
})

// Holds names what is lost with an object of a type, such as "its items". It is "" if the object can be made again.
func (c *Catalog) Holds(resourceType string) string {
	if added := c.additions[resourceType]; added != nil && added.holds != nil {
		return *added.holds
	}
	return builtinHolds()[resourceType]
}
