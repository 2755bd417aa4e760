// Package paths finds the files that names, folders and globs stand for.
package paths

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A File is one input.
type File struct {
	Path string
	Size int64 // -1 for a pipe
}

// Name is what messages call it.
func (f File) Name() string {
	if f.Path == Stdin {
		return "stdin"
	}
	return f.Path
}

// Size returns the bytes in the files that paths stand for, or -1 if one is a pipe or cannot be found.
func Size(paths []string) int64 {
	files, err := Expand(paths)
	if err != nil {
		return -1
	}
	var total int64
	for _, f := range files {
		if total += f.Size; f.Size < 0 {
			return -1
		}
	}
	return total
}

// Includes reports whether reading path, which may be a folder or a glob, would read target.
func Includes(path string, target fs.FileInfo) bool {
	files, _ := Expand([]string{path}) // Reading it will say what is wrong.
	return slices.ContainsFunc(files, func(f File) bool {
		info, err := os.Stat(f.Path)
		return err == nil && os.SameFile(info, target)
	})
}

// Error words a failure to open a path.
func Error(path string, err error) error {
	if e := (*fs.PathError)(nil); errors.As(err, &e) {
		err = e.Err
	}
	return fmt.Errorf("%s: %w; check the path and its permissions", path, err)
}

// Expand runs before any file is read, so that a mistyped last name does not wait for the others.
func Expand(paths []string) (files []File, err error) {
	for _, path := range paths {
		if path == Stdin {
			files = append(files, File{path, -1})
			continue
		}
		matches, named := []string{path}, true
		if _, err := os.Stat(path); err != nil {
			if matches, _ = filepath.Glob(path); len(matches) == 0 { // A bad pattern matches nothing.
				return nil, Error(path, err)
			}
			named = false
		}
		before := len(files)
		for _, match := range matches {
			// A shell expands out/* to the markers too.
			if base := filepath.Base(match); named && len(paths) > 1 && (base == "_SUCCESS" || strings.HasSuffix(base, ".crc")) {
				before = -1
			} else if files, err = walk(files, match, named, 0); err != nil {
				return nil, err
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s: there are no data files here; name the files, or the folder that holds them", path)
		}
	}
	return files, nil
}

// maxDepth stops a loop of links.
const maxDepth = 32

// walk adds a file, or those under a folder in the order of their names. Unless
// they were named, it passes over empty ones and what Spark and Hive hide.
func walk(files []File, path string, named bool, depth int) ([]File, error) {
	base := filepath.Base(path)
	if !named && (base[0] == '.' || base[0] == '_' && !strings.Contains(base, "=") || strings.HasSuffix(base, ".crc")) {
		return files, nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, Error(path, err)
	case depth > maxDepth:
		return nil, fmt.Errorf("%s: folders nest deeper than the limit of %d; remove any link that leads back up", path, maxDepth)
	case info.Mode().IsRegular() && (named || info.Size() > 0):
		return append(files, File{path, info.Size()}), nil
	case !info.IsDir() && named:
		return append(files, File{path, -1}), nil
	case !info.IsDir():
		return files, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, Error(path, err)
	}
	for _, entry := range entries {
		if files, err = walk(files, filepath.Join(path, entry.Name()), false, depth+1); err != nil {
			return nil, err
		}
	}
	return files, nil
}
