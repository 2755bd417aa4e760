package storage

import (
	"errors"
	"io"
	"maps"
	"strings"
	"sync"
)

// Versions says which version of some objects was read. Many goroutines may use it.
type Versions struct {
	mu     sync.Mutex
	byPath map[string]string
}

func (v *Versions) set(path, version string) { v.put(map[string]string{path: version}) }

func (v *Versions) put(more map[string]string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.byPath == nil {
		v.byPath = map[string]string{}
	}
	maps.Copy(v.byPath, more)
}

func (v *Versions) all() map[string]string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return maps.Clone(v.byPath)
}

// Add takes those of other, in place of its own of the same objects.
func (v *Versions) Add(other *Versions) {
	if more := other.all(); more != nil {
		v.put(more)
	}
}

// CheckPut refuses a remote path that cannot be written, as far as that shows without writing.
func (s *Session) CheckPut(path string) error {
	if err := s.connect(path); err != nil {
		return err
	}
	if _, key := Split(path); key == "" || strings.HasSuffix(key, "/") {
		return &Error{path, errors.New("this is a folder; name an object to write")}
	}
	isFolder, err := s.findFolder(path)
	switch {
	case errors.Is(err, ErrDenied): // A key that may only write cannot list.
		return nil
	case isFolder:
		return &Error{path, errors.New("this is a folder; name an object to write")}
	}
	return err
}

var errChangedBeforeWrite = errors.New("another job has replaced the object since it was read, so it was left as it is; run this again, to merge with what is there now")

// Put writes an object whole or not at all. One that the session has read is replaced only if it is still
// that version, so that two jobs that each add to it cannot lose each other's rows.
func (s *Session) Put(path string, body io.Reader) error {
	if err := s.connect(path); err != nil {
		return err
	}
	bucket, key := bucketAndKey(path)
	replaces := s.Read.all()[path]
	version, err := s.store.Put(s.ctx, bucket, key, body, replaces)
	if errors.Is(err, ErrChanged) {
		err = errChangedBeforeWrite
	}
	if err == nil && replaces != "" {
		s.Read.set(path, version)
	}
	return failureAt(path, err)
}
