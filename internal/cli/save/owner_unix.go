//go:build unix

package save

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters when root, as in a container, edits a user's files. Others may lack the right.
func keepOwner(file *os.File, original fs.FileInfo) {
	if stat, ok := original.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
