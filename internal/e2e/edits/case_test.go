package edits

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"
)

// blockID finds the id that ends the name of a resource in its address.
var blockID = regexp.MustCompile(`(\d+)(\[[^.]*\])?$`)

// caseFile returns the nth edit as a file for testdata/cases, with only the blocks that can bear on one address.
func (s *scenario) caseFile(n int, address string) string {
	before := newGenerator(s.seed)
	after, title := edited(s.seed, n)
	ids, id := map[int]bool{}, blockID.FindStringSubmatch(address)
	for _, g := range []*generator{before, after} {
		for _, b := range g.blocks {
			if id == nil || fmt.Sprint(b.id) == id[1] {
				g.addInfluences(ids, b, map[*block]bool{})
			}
		}
	}
	for _, b := range slices.Concat(before.blocks, after.blocks) {
		b.deleted = b.deleted || !ids[b.id]
	}
	base, files := before.files(), after.files()

	script := []string{"# Changed: " + title + "."}
	archive := &txtar.Archive{}
	for _, name := range slices.Sorted(maps.Keys(base)) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(base[name])})
	}
	var steps []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if files[name] == base[name] {
			continue
		}
		archive.Files = append(archive.Files, txtar.File{Name: "@edit/" + name, Data: []byte(files[name])})
		steps = []string{"use edit"}
		for line := range strings.SplitSeq(udiff.Unified(name, name, base[name], files[name]), "\n") {
			if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "---") {
				script = append(script, "# "+line)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(base)) {
		if _, kept := files[name]; !kept {
			steps = append(steps, "rm "+name)
		}
	}
	if onMock(s.seed) {
		script = append(script, "aws")
	}
	if script = append(script, "apply", "commit"); s.prior() != fromCommit {
		script = append(script, "keep-state")
	}
	if script = append(script, steps...); s.prior() == fromStateAndOlder {
		script = append(script, "commit")
	}
	archive.Comment = []byte(strings.Join(script, "\n") + "\npreview empty=yes\n")
	return string(txtar.Format(archive))
}
