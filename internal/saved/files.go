package saved

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/wire"
)

// LoadFile reads a state from a file, or for "-" from standard input.
func LoadFile(ctx context.Context, path string, local assay.Config, progress func(int64)) (s State, err error) {
	file := os.Stdin
	if path != paths.Stdin {
		file, err = os.Open(path)
		if err != nil {
			return s, err
		}
		defer file.Close() //nolint:errcheck // It is only read.
	}
	s, err = Load(ctx, file, local, progress)
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// LoadAll merges the states of some files.
func LoadAll(ctx context.Context, names []string, local assay.Config, progress func(int64)) (State, error) {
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
			return fmt.Errorf("%s is named twice, so its rows would count twice; name each state once", path)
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

// IsState reports whether a path is a plain file that starts as a saved state does.
func IsState(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() { // Looking into a pipe would use it up.
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // It is only read.
	head, _ := bufio.NewReader(file).Peek(headLen)
	return wire.KindOf(head) != 0
}

// headLen bytes tell the kind of a state.
const headLen = 16
