package assay

import (
	"github.com/assay-eval/assay/internal/spill"
)

// Memory is a cap that any number of evaluators can share. Past it, the rows that
// exact and per-group metrics keep go to private temporary files, and the values
// stay the same. The files have no names, and go when the rows or the process do.
//
// The cap leaves room for garbage only if the collector knows of it too, as by
// debug.SetMemoryLimit. A Memory must not be changed or copied once it is in use.
type Memory struct {
	Bytes int64
	// TempDir is the folder for the files. The default is the system's.
	TempDir string

	sharedStore //nolint:unused // spill.Of finds it by its method.
}

type sharedStore = spill.Shared //nolint:unused // It hides the field's name.

func (m *Memory) store() *spill.Store {
	if m == nil {
		return nil
	}
	return spill.Of(m, m.Bytes, m.TempDir)
}
