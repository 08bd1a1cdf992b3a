package lsp

import (
	"path/filepath"
	"runtime"
	"strings"

	"go.lsp.dev/uri"
)

// pathOf returns the file that a URI names, if it names one.
func pathOf(u uri.URI) (string, bool) {
	platform := uri.PlatformPOSIX
	if runtime.GOOS == "windows" {
		platform = uri.PlatformWindows
	}
	path, ok := pathOn(platform, u)
	return filepath.Clean(path), ok
}

// pathOn is pathOf for a given platform. Drive letters come out in upper case, as git has them.
func pathOn(platform uri.Platform, u uri.URI) (string, bool) {
	if !u.IsFile() {
		return "", false
	}
	host, path := u.Authority(), u.Path()
	local := host == "" || host == "localhost"
	switch {
	case !strings.HasPrefix(path, "/") || strings.ContainsRune(path, 0):
		return "", false
	case platform == uri.PlatformPOSIX:
		return path, local
	case local && len(path) >= 3 && path[2] == ':':
		path = strings.ToUpper(path[1:2]) + ":/" + strings.TrimPrefix(path[3:], "/")
	case host != "":
		path = "//" + host + path
	case !strings.HasPrefix(path, "//"):
		return "", false
	}
	return strings.ReplaceAll(path, "/", `\`), true
}
