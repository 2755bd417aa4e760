//go:build unix

package paths

import (
	"io/fs"
	"syscall"
)

// identify uses what os.SameFile compares.
func identify(path string, info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return newIdentity(path, uint64(stat.Dev), stat.Ino) //nolint:unconvert // Dev is narrower on macOS.
}
