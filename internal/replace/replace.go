// Package replace writes a file whole or not at all. What cannot be replaced,
// such as a device, a pipe or an open descriptor, is written in place.
package replace

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/assay-eval/assay/internal/storage"
)

// unfinished is the files being written, which an interrupt must not leave behind.
var unfinished = struct {
	sync.Mutex
	paths map[string]bool
}{paths: map[string]bool{}}

// Abandon removes them, and keeps the lock so that no other is begun or put in place.
func Abandon() {
	unfinished.Lock()
	for path := range unfinished.paths {
		_ = os.Remove(path) // The process is ending anyway.
	}
}

// File replaces a file with what write writes, whole or not at all.
func File(ctx context.Context, path string, write func(io.Writer) error) error {
	p, err := Prepare(ctx, path, write)
	if err != nil {
		return err
	}
	return p.Commit()
}

// A Pending is a file that is ready to take the place of another.
type Pending struct {
	Path string

	target string // Path, with its links followed
	temp   string // "" if the target is written in place
	write  func(io.Writer) error
	done   atomic.Bool

	session *storage.Session // for an object
}

// Prepare does all that it can without touching path. Commit or Discard must follow.
func Prepare(ctx context.Context, path string, write func(io.Writer) error) (*Pending, error) {
	if err := storage.Check(path); err != nil {
		return nil, err
	}
	if storage.IsRemote(path) {
		return &Pending{Path: path, write: write, session: storage.In(ctx)}, nil
	}
	p := &Pending{Path: path, target: Target(path), write: write}
	if InPlace(path) {
		return p, nil
	}
	p.temp = filepath.Join(filepath.Dir(p.target), ".assay-"+rand.Text()+".part")
	if err := p.writeTemp(); err != nil {
		p.Discard()
		return nil, p.explain(err)
	}
	return p, nil
}

func (p *Pending) writeTemp() error {
	unfinished.Lock()
	unfinished.paths[p.temp] = true
	file, err := os.OpenFile(p.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	unfinished.Unlock()
	if err != nil {
		return err
	}
	var modeErr error
	if old, err := os.Stat(p.target); err == nil {
		modeErr = file.Chmod(old.Mode().Perm())
	}
	writeErr := fill(&eagerFile{file: file}, p.write)
	syncErr := file.Sync()
	closeErr := file.Close()
	return cmp.Or(modeErr, writeErr, syncErr, closeErr)
}

// Commit puts the file in its place.
func (p *Pending) Commit() error {
	if storage.IsRemote(p.Path) {
		return p.upload()
	}
	if p.temp == "" {
		return p.writeInPlace()
	}
	defer p.Discard()
	unfinished.Lock()
	err := os.Rename(p.temp, p.target)
	p.done.Store(err == nil)
	unfinished.Unlock()
	if err != nil {
		return p.explain(err)
	}
	// Until its folder is synced, a power cut can bring the old file back.
	return syncFolder(filepath.Dir(p.target))
}

func (p *Pending) writeInPlace() error {
	file, err := openInPlace(p.Path)
	if err != nil {
		return err
	}
	writeErr := fill(file, p.write)
	closeErr := file.Close()
	err = cmp.Or(writeErr, closeErr)
	p.done.Store(err == nil)
	return err
}

// Done reports whether the file is in its place, which it may be even if Commit failed.
func (p *Pending) Done() bool { return p.done.Load() }

// Discard leaves the old file as it is.
func (p *Pending) Discard() {
	if p.temp == "" {
		return
	}
	_ = os.Remove(p.temp) // Once renamed, it is not there.
	unfinished.Lock()
	defer unfinished.Unlock()
	delete(unfinished.paths, p.temp)
}

// explain keeps the temporary name out of an error.
func (p *Pending) explain(err error) error {
	var ofPath *fs.PathError
	var ofRename *os.LinkError
	switch {
	case errors.As(err, &ofPath) && ofPath.Path == p.temp:
		err = ofPath.Err
	case errors.As(err, &ofRename):
		err = ofRename.Err
	default:
		return err
	}
	return fmt.Errorf("%s: %w; check that its folder exists, may be written and has room", p.Path, err)
}

func fill(file io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 1<<16)
	writeErr := write(buffered)
	flushErr := buffered.Flush()
	return cmp.Or(writeErr, flushErr)
}
