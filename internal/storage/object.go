package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// An Object is one version of a remote file. Each ReadAt is a request.
type Object struct {
	session *Session
	path    string
	entry   Entry
	whole   io.ReadCloser // for Read
}

// OpenObject is Open for a remote path.
func (s *Session) OpenObject(path string) (*Object, error) {
	stat, err := s.statRemote(path)
	if err != nil {
		return nil, err
	}
	if stat.IsDir() {
		return nil, &Error{path, errors.New("this is a folder; name an object in it")}
	}
	o := &Object{session: s, path: path, entry: *stat.(info).object}
	o.whole = o.Range(s.ctx, 0, o.Size())
	s.Read.set(path, o.entry.Version)
	return o, nil
}

// Size returns its bytes.
func (o *Object) Size() int64 { return o.entry.Size }

// Context returns that of the session's requests.
func (o *Object) Context() context.Context { return o.session.ctx }

func (o *Object) Read(p []byte) (int, error) { return o.whole.Read(p) }

// Close ends the request of Read.
func (o *Object) Close() error { return o.whole.Close() }

// ReadAt implements io.ReaderAt.
func (o *Object) ReadAt(p []byte, offset int64) (int, error) {
	n := max(min(int64(len(p)), o.Size()-offset), 0)
	body := o.Range(o.Context(), offset, offset+n)
	defer body.Close() //nolint:errcheck // It is only read.
	got, err := io.ReadFull(body, p[:n])
	if err == nil && got < len(p) {
		return got, io.EOF
	}
	return got, err
}

// Range returns bytes [from, to). It asks for them at the first Read, and for the rest again if the connection is cut.
func (o *Object) Range(ctx context.Context, from, to int64) io.ReadCloser {
	return &rangeReader{object: o, ctx: ctx, at: from, to: to}
}

// mostCuts is how often in a row a connection may be cut with no byte gained. An SDK retries only until a body begins.
const mostCuts = 3

var (
	errChangedInRead = errors.New("the object was replaced or deleted while it was being read; run again once its writer has finished")
	errCut           = fmt.Errorf("the connection was cut %d times in a row while the object was being read; check the network, and run again", mostCuts)
)

type rangeReader struct {
	object *Object
	ctx    context.Context
	at, to int64
	body   io.ReadCloser
	cuts   int
	err    error
}

func (r *rangeReader) Read(p []byte) (n int, err error) {
	if r.at >= r.to {
		return 0, io.EOF
	}
	for n == 0 && len(p) > 0 && r.err == nil {
		n, err = r.readSome(p[:min(int64(len(p)), r.to-r.at)])
		r.err = failureAt(r.object.path, err)
	}
	return n, r.err
}

func (r *rangeReader) readSome(p []byte) (int, error) {
	if r.body == nil {
		if err := r.request(); err != nil {
			return 0, err
		}
	}
	n, err := r.body.Read(p)
	r.at += int64(n)
	if n > 0 {
		r.cuts = 0
	}
	if err == nil || r.at == r.to {
		return n, nil
	}
	_ = r.Close() // It has failed already.
	r.cuts++
	if r.cuts == mostCuts {
		return n, cmp.Or(r.ctx.Err(), errCut)
	}
	return n, r.ctx.Err()
}

func (r *rangeReader) request() (err error) {
	time.Sleep(time.Duration(r.cuts) * 50 * time.Millisecond)
	bucket, _ := bucketAndKey(r.object.path)
	r.body, err = r.object.session.store.Get(r.ctx, bucket, r.object.entry, r.at, r.to)
	if errors.Is(err, ErrChanged) {
		return errChangedInRead
	}
	return err
}

func (r *rangeReader) Close() error {
	body := r.body
	r.body = nil
	if body == nil {
		return nil
	}
	return body.Close()
}
