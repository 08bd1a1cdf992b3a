// Command dist builds the files of a release. `make dist` runs it in the repository's root.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// VS Code takes only semantic versions.
var semanticVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

type release struct {
	version, out string
	vsix         bool
}

func main() {
	var r release
	flag.StringVar(&r.version, "version", "", "the version, such as 1.2.0")
	flag.StringVar(&r.out, "out", "dist", "the directory to write into")
	flag.BoolVar(&r.vsix, "vsix", false, "package the VS Code extension too, which must be bundled already")
	flag.Parse()
	r.version = strings.TrimPrefix(r.version, "v")
	if err := r.build(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func (r release) build(names []string) error {
	if !semanticVersion.MatchString(r.version) {
		return fmt.Errorf("the version %q is not of the form 1.2.0 or 1.2.0-rc.1", r.version)
	}
	platforms, err := parsePlatforms(names)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	var made []string
	for _, p := range platforms {
		files, err := r.buildFor(p)
		if err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
		fmt.Println(strings.Join(files, "\n"))
		made = append(made, files...)
	}
	return writeChecksums(filepath.Join(r.out, "SHA256SUMS"), made)
}

// buildFor returns the paths of the files that it wrote.
func (r release) buildFor(p platform) ([]string, error) {
	server, err := compile(p, r.version)
	if err != nil {
		return nil, err
	}
	notices, err := goNotices(p)
	if err != nil {
		return nil, err
	}
	archive, err := r.writeArchive(p, server, notices)
	if err != nil || !r.vsix {
		return []string{archive}, err
	}
	extension, err := r.writeExtension(p, server, notices)
	return []string{archive, extension}, err
}

// writeChecksums writes the format of sha256sum.
func writeChecksums(path string, files []string) error {
	var sums strings.Builder
	for _, file := range slices.Sorted(slices.Values(files)) {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), filepath.Base(file))
	}
	return os.WriteFile(path, []byte(sums.String()), 0o644)
}

// output returns what a command prints. An error holds its complaints.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, out, exit.Stderr)
	}
	return string(out), err
}
