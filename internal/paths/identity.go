package paths

import (
	"path/filepath"
	"strings"

	"github.com/assay-eval/assay/internal/storage"
)

// An identity is the same for every name of one file.
type identity struct {
	device, number uint64
	path           string // where the file system gives no number
}

func newIdentity(path string, device, number uint64) identity {
	if number != 0 {
		return identity{device: device, number: number}
	}
	return identity{path: Real(path)}
}

// Real returns a path from the root and through no links, as far as that can be found.
func Real(path string) string {
	if storage.IsRemote(path) {
		return strings.TrimRight(path, "/")
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if filepath.IsAbs(path) {
		return path
	}
	here, err := filepath.Abs(".")
	if err != nil {
		return path
	}
	return filepath.Join(Real(here), path)
}
