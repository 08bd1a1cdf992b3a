package catalog

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed data/replacement/holds.tsv
var holdsTable string

type holding struct {
	phrase  string
	rotated bool
}

var builtinHolds = sync.OnceValue(func() map[string]holding {
	holds := map[string]holding{}
	for _, row := range rowsOf("holds.tsv", holdsTable) {
		for resourceType := range strings.FieldsSeq(row[0]) {
			holds[resourceType] = holding{row[1], slices.Contains(row[2:], "rotated")}
		}
	}
	return holds
})

// Holds names what is lost with an object of a type, such as "its items". It is "" if the object can be made again.
func (c *Catalog) Holds(resourceType string) string {
	if added := c.additions[resourceType]; added != nil && added.holds != nil {
		return *added.holds
	}
	return builtinHolds()[resourceType].phrase
}

// IsRotated reports whether people swap an object of a type for a new one as a matter of routine, as they do a password or a queue.
func (*Catalog) IsRotated(resourceType string) bool { return builtinHolds()[resourceType].rotated }
