// Package storage reads and lists files alike, whether they lie on disk or in an object store.
//
// It links no client. Package source/s3 registers one.
package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
)

// An Entry is an object as a store lists it.
type Entry struct {
	Key  string
	Size int64
	// Version differs whenever the bytes do.
	Version string
}

// A Store is a client of an object store. Its errors hold their cure, and no secret. Many goroutines may use it.
type Store interface {
	// Head returns fs.ErrNotExist if there is no such object.
	Head(ctx context.Context, bucket, key string) (Entry, error)
	// List returns the objects whose keys start with prefix, or just the first.
	List(ctx context.Context, bucket, prefix string, justFirst bool) ([]Entry, error)
	// Get returns bytes [from, to) of one version of an object, or ErrChanged.
	Get(ctx context.Context, bucket string, object Entry, from, to int64) (io.ReadCloser, error)
	// Put writes an object whole or not at all. Unless replaces is "", any other version there gives ErrChanged.
	Put(ctx context.Context, bucket, key string, body io.Reader, replaces string) (version string, err error)
}

// ErrChanged says that an object is no longer the version that was asked for.
var ErrChanged = errors.New("the object has changed")

// ErrDenied says that a store knows the caller's keys, and does not let them do something.
var ErrDenied = errors.New("access is denied")

// Connect makes a client from the settings of this moment, which lasts as long as ctx. It is set before main starts, or is nil.
var Connect func(ctx context.Context) (Store, error)

// An Error is a failure of a store, which says all that there is to say.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return Shown(e.Path) + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Failure returns the Error in err, or nil.
func Failure(err error) error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	return nil
}

func failureAt(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return &fs.PathError{Op: "open", Path: path, Err: noObject{}}
	}
	return &Error{path, err}
}

// noObject is fs.ErrNotExist in a store's words.
type noObject struct{}

func (noObject) Error() string { return "no object has this name, or lies under it" }

func (noObject) Is(target error) bool { return target == fs.ErrNotExist }
