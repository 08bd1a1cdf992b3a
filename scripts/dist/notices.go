package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// noticesFile holds the licences of the libraries that a release includes, as they require.
const noticesFile = "THIRD_PARTY_NOTICES.txt"

const licenceFiles = "{LICEN[CS]E,Licen[cs]e,licen[cs]e,COPYING,NOTICE}*"

// goNotices covers Go's own library and the modules that are linked into the server.
func goNotices(p platform) (string, error) {
	const format = "{{if .Standard}}Go\t{{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}{{end}}"
	list, err := p.goTool("list", "-deps", "-f", format, mainPackage)
	if err != nil {
		return "", err
	}
	dirs := map[string]string{}
	for line := range strings.Lines(list) {
		if name, dir, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			dirs[name] = dir
		}
	}
	return notices(dirs)
}

// npmNotices covers the packages that are bundled into the extension.
func npmNotices() (string, error) {
	text, err := os.ReadFile(filepath.Join(extensionDir, "package-lock.json"))
	if err != nil {
		return "", err
	}
	var lock struct {
		Packages map[string]struct {
			Version string
			Dev     bool
		}
	}
	if err := json.Unmarshal(text, &lock); err != nil {
		return "", err
	}
	dirs := map[string]string{}
	for dir, locked := range lock.Packages {
		if dir != "" && !locked.Dev {
			dirs[path.Base(dir)+" "+locked.Version] = filepath.Join(extensionDir, dir)
		}
	}
	return notices(dirs)
}

// notices joins the licence files of libraries, given the directory of each.
func notices(dirs map[string]string) (string, error) {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		files, err := readEntries(dirs[name], licenceFiles)
		if err != nil {
			return "", err
		}
		if len(files) == 0 {
			fmt.Fprintf(os.Stderr, "dist: warning: %s has no licence file\n", name)
		}
		for _, file := range files {
			fmt.Fprintf(&text, "==== %s: %s ====\n\n%s\n\n", name, file.name, file.data)
		}
	}
	return text.String(), nil
}
