# Set these on the command line, as in `make dist VERSION=1.2.0 PLATFORMS=linux/amd64`.
VERSION = $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || echo 0.1.0-dev)
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST = dist

HOST_PLATFORM = $(shell go env GOHOSTOS)/$(shell go env GOHOSTARCH)

.PHONY: dist dist-archives

dist: vscode
	go run ./scripts/dist -version '$(VERSION)' -out '$(DIST)' -vsix $(PLATFORMS)

# Without the VS Code extension, so without Node.js.
dist-archives:
	go run ./scripts/dist -version '$(VERSION)' -out '$(DIST)' $(PLATFORMS)
