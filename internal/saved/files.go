package saved

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/wire"
)

// LoadFile reads a state from a file, or for "-" from standard input.
func LoadFile(ctx context.Context, path string, local assay.Config, progress func(int64)) (s State, err error) {
	var file storage.File = os.Stdin
	if path != paths.Stdin {
		file, err = storage.In(ctx).Open(path)
		if err != nil {
			return s, err
		}
		defer file.Close() //nolint:errcheck // It is only read.
	}
	s, err = Load(ctx, file, local, progress)
	if err != nil {
		return s, cmp.Or(storage.Failure(err), fmt.Errorf("%s: %w", path, err))
	}
	return s, nil
}

// expand puts the files of any folder or glob in its place, since no shell does so for a bucket.
func expand(ctx context.Context, given []string) (names []string, _ error) {
	for _, name := range given {
		files, _, err := paths.Expand(ctx, []string{name})
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			names = append(names, f.Path)
		}
	}
	return names, nil
}

// LoadAll merges the states of some files, folders and globs.
func LoadAll(ctx context.Context, given []string, local assay.Config, progress func(int64)) (State, error) {
	names, err := expand(ctx, given)
	if err != nil {
		return State{}, err
	}
	if err := CheckDistinct(names); err != nil {
		return State{}, err
	}
	all, err := LoadFile(ctx, names[0], local, progress)
	if err != nil {
		return all, err
	}
	for i := 1; i < len(names); i++ {
		part, err := LoadFile(ctx, names[i], local, progress)
		if err != nil {
			return all, err
		}
		if err := all.Merge(part); err != nil {
			return all, mergeError(err, names[:i], names[i])
		}
	}
	return all, nil
}

// CheckDistinct refuses a file that is named twice.
func CheckDistinct(names []string) error {
	var seen []os.FileInfo
	for i, path := range names {
		info, _ := os.Stat(path) // Opening it will say what is wrong.
		at := slices.IndexFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) })
		if at >= 0 || slices.Contains(names[:i], path) {
			return fmt.Errorf("%s is named twice, so its rows would count twice; name each state once", storage.Shown(path))
		}
		seen = append(seen, info)
	}
	return nil
}

func mergeError(err error, before []string, path string) error {
	if errors.Is(err, assay.ErrAlreadyMerged) {
		return fmt.Errorf("%s has rows that are already in %s, and would count twice; nothing was changed. "+
			"Leave out the state that is inside the other; assay info lists the parts of each", path, suggest.List(before))
	}
	return fmt.Errorf("%s does not go with %s: %w; save all parts with the same flags", path, before[0], err)
}

// IsState reports whether a path, or the first file that it stands for, is a plain file that starts as a saved state does.
func IsState(ctx context.Context, path string) bool {
	files, _, err := paths.Expand(ctx, []string{path})
	if err != nil || files[0].Size < 0 { // Looking into a pipe would use it up.
		return false
	}
	file, err := storage.In(ctx).Open(files[0].Path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // It is only read.
	head := make([]byte, headLen)
	n, _ := file.ReadAt(head, 0) // Reading it meets any error again.
	return wire.KindOf(head[:n]) != 0
}

// headLen bytes tell the kind of a state.
const headLen = 16
