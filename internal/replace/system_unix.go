//go:build unix

package replace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/assay-eval/assay/internal/paths"
)

// openInPlace copies a descriptor of this process, since opening it again would
// lose its offset and fails for a socket. Anything else is opened to append.
func openInPlace(path string) (*os.File, error) {
	target := Target(path)
	m := descriptorPath.FindStringSubmatch(target)
	ours := m != nil && (m[1] == "" || m[1] == filepath.Base(paths.Real("/proc/self")))
	if !ours {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	number, err := duplicate(m[2])
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(number), path), nil
}

func duplicate(descriptor string) (int, error) {
	number, err := strconv.Atoi(descriptor)
	if err != nil {
		return 0, err
	}
	return unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, 3)
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	syncErr := file.Sync()
	closeErr := file.Close()
	return cmp.Or(syncErr, closeErr)
}

func syncFolder(path string) error {
	err := syncPath(path)
	// A folder may be writable and not readable, and some file systems do not sync folders.
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
