package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// MaxFileSize is the largest file that a Tree reads.
const MaxFileSize = 8 << 20

// ErrTooLarge is the File.Err of a file over MaxFileSize.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)

var errNotRegular = errors.New("not a regular file")

// Kind says what a directory entry is.
type Kind uint8

// The kinds of directory entry. Other covers devices, pipes and sockets.
const (
	Regular Kind = iota
	Directory
	Link
	Other
)

// Entry is one name in a directory.
type Entry struct {
	Name string
	Kind Kind
}

// Store is where a Tree reads from: the disk, or a git revision. Paths are absolute and clean.
// A path that is absent gives an error that is fs.ErrNotExist. It is safe for concurrent use.
type Store interface {
	// ReadDir returns entries in byte order of their names.
	ReadDir(path string) ([]Entry, error)
	// ReadFile returns ErrTooLarge for a file over MaxFileSize.
	ReadFile(path string) (string, error)
	ReadLink(path string) (string, error)
}

// Disk is the Store of the file system.
type Disk struct{}

// ReadDir implements Store.
func (Disk) ReadDir(path string) ([]Entry, error) {
	found, err := os.ReadDir(path)
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{Name: entry.Name(), Kind: kindOf(entry.Type())}
	}
	return entries, err
}

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return Regular
	case mode.IsDir():
		return Directory
	case mode&fs.ModeSymlink != 0:
		return Link
	}
	return Other
}

// ReadFile implements Store.
func (Disk) ReadFile(path string) (string, error) {
	// Look before opening: opening a pipe would block.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errNotRegular
	case info.Size() > MaxFileSize:
		return "", ErrTooLarge
	}
	// With this flag, os spares each file four system calls that only a pipe needs.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	var text strings.Builder
	text.Grow(int(info.Size()))
	_, err = io.Copy(&text, io.LimitReader(file, info.Size()))
	return text.String(), err
}

// ReadLink implements Store.
func (Disk) ReadLink(path string) (string, error) { return os.Readlink(path) }

// Cause strips the system call and the absolute path from a file error.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
