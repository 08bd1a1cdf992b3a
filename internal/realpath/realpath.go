// Package realpath gives each place on disk one spelling, so that paths from users,
// editors and git can be compared.
package realpath

import "path/filepath"

// Of resolves every symbolic link in an absolute path. The part that does not exist is kept.
func Of(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return OfFile(path)
}

// OfFile resolves only the directory: a linked file belongs to the module that holds the link.
func OfFile(path string) string {
	return filepath.Join(Of(filepath.Dir(path)), filepath.Base(path))
}
