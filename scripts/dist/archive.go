package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// companions go into every archive under the paths that they have here, so that the
// commands and links in the docs hold in both places.
var companions = []string{
	"{README,LICENSE}*",
	"docs/**/*.{md,png}",
	"editors/nvim/**/*.lua",
	"editors/emacs/*.el",
	"testdata/demo/*.{tf,tfvars}",
}

// entry is a file to ship. Its name uses slashes.
type entry struct {
	name       string
	data       []byte
	executable bool
}

func (e entry) mode() fs.FileMode {
	if e.executable {
		return 0o755
	}
	return 0o644
}

// readEntries reads the files under dir that match the patterns.
func readEntries(dir string, patterns ...string) ([]entry, error) {
	var entries []entry
	for _, pattern := range patterns {
		err := doublestar.GlobWalk(os.DirFS(dir), pattern, func(name string, _ fs.DirEntry) error {
			data, err := os.ReadFile(filepath.Join(dir, name))
			entries = append(entries, entry{name: name, data: data})
			return err
		}, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (r release) writeArchive(p platform, server entry, notices string) (string, error) {
	entries, err := readEntries(".", companions...)
	if err != nil {
		return "", err
	}
	entries = append(entries, server, entry{name: noticesFile, data: []byte(notices)})
	top := fmt.Sprintf("tfls-ext_%s_%s_%s", r.version, p.os, p.arch)
	write, suffix := writeTarball, ".tar.gz"
	if p.os == "windows" {
		write, suffix = writeZip, ".zip"
	}
	var archive bytes.Buffer
	if err := write(&archive, top, entries); err != nil {
		return "", err
	}
	file := filepath.Join(r.out, top+suffix)
	return file, os.WriteFile(file, archive.Bytes(), 0o644)
}

// modified is fixed, so that the same sources give the same archive.
var modified = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func writeTarball(out io.Writer, top string, entries []entry) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, e := range entries {
		header := &tar.Header{Name: path.Join(top, e.name), Mode: int64(e.mode()), Size: int64(len(e.data)), ModTime: modified}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(e.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(out io.Writer, top string, entries []entry) error {
	archive := zip.NewWriter(out)
	for _, e := range entries {
		header := &zip.FileHeader{Name: path.Join(top, e.name), Method: zip.Deflate, Modified: modified}
		header.SetMode(e.mode())
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(e.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
