package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	mainPackage     = "./cmd/tfls-ext"
	versionVariable = "github.com/tfls-ext/tfls-ext/internal/cli.version"
)

// VS Code's names for Go's.
var (
	vscodeSystems       = map[string]string{"linux": "linux", "darwin": "darwin", "windows": "win32"}
	vscodeArchitectures = map[string]string{"amd64": "x64", "arm64": "arm64"}
)

type platform struct{ os, arch string }

func (p platform) String() string { return p.os + "/" + p.arch }

func parsePlatforms(names []string) ([]platform, error) {
	if len(names) == 0 {
		return nil, errors.New("name at least one platform, such as linux/amd64")
	}
	var platforms []platform
	for _, name := range names {
		system, arch, _ := strings.Cut(name, "/")
		if vscodeSystems[system] == "" || vscodeArchitectures[arch] == "" {
			return nil, fmt.Errorf("unknown platform %q: it must be linux, darwin or windows, then /amd64 or /arm64", name)
		}
		platforms = append(platforms, platform{system, arch})
	}
	return platforms, nil
}

func (p platform) vscodeTarget() string {
	return vscodeSystems[p.os] + "-" + vscodeArchitectures[p.arch]
}

func (p platform) program() string {
	if p.os == "windows" {
		return "tfls-ext.exe"
	}
	return "tfls-ext"
}

// goTool runs the go command for this platform. Without cgo, the program needs no library.
func (p platform) goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+p.os, "GOARCH="+p.arch, "CGO_ENABLED=0")
	return output(cmd)
}

func compile(p platform, version string) (entry, error) {
	dir, err := os.MkdirTemp("", "tfls-ext-build")
	if err != nil {
		return entry{}, err
	}
	defer removeScratch(dir)
	path := filepath.Join(dir, p.program())
	if _, err := p.goTool("build", "-trimpath", "-ldflags=-s -w -X "+versionVariable+"="+version, "-o", path, mainPackage); err != nil {
		return entry{}, err
	}
	data, err := os.ReadFile(path)
	return entry{name: p.program(), data: data, executable: true}, err
}

// removeScratch ignores failure, which leaves only a temporary directory behind.
func removeScratch(dir string) { _ = os.RemoveAll(dir) }
