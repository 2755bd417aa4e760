// Package replace writes a file whole or not at all.
package replace

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// unfinished is the files being written, which an interrupt must not leave behind.
var unfinished = struct {
	sync.Mutex
	paths map[string]bool
}{paths: map[string]bool{}}

// Abandon removes them, and keeps the lock so that no other is begun.
func Abandon() {
	unfinished.Lock()
	for path := range unfinished.paths {
		_ = os.Remove(path) // The process is ending anyway.
	}
}

func forget(path string) {
	_ = os.Remove(path) // Once renamed, it is not there.
	unfinished.Lock()
	defer unfinished.Unlock()
	delete(unfinished.paths, path)
}

// File replaces a file with what write writes, whole or not at all.
func File(path string, write func(io.Writer) error) error {
	err := replace(path, write)
	if e := (*fs.PathError)(nil); errors.As(err, &e) && filepath.Ext(e.Path) == ".part" {
		return fmt.Errorf("%s: %w; check that its folder exists, may be written and has room", path, e.Err)
	}
	return err
}

func replace(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() { // A device or a pipe must not be replaced.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(fill(file, write), file.Close())
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	temp := filepath.Join(filepath.Dir(path), ".assay-"+rand.Text()+".part")
	defer forget(temp)
	unfinished.Lock()
	unfinished.paths[temp] = true
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if unfinished.Unlock(); err != nil {
		return err
	}
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err := cmp.Or(err, fill(file, write), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

func fill(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 1<<16)
	return cmp.Or(write(buffered), buffered.Flush())
}
