package fetch

import (
	"bytes"
	"sync"

	"github.com/assay-eval/assay/internal/storage"
)

const (
	// headBytes tell a format.
	headBytes = 8
	// tailBytes mostly hold a Parquet footer.
	tailBytes = 32 << 10
	// smallObject bytes come in one request about as soon as fewer would.
	smallObject = 256 << 10
)

// An Object keeps the two ends of a remote file, which are read each time that it is opened.
type Object struct {
	*storage.Object
	head, tail func() ([]byte, error)
}

// NewObject fetches nothing yet.
func NewObject(remote *storage.Object) *Object {
	o := &Object{Object: remote}
	o.head = once(remote, 0, headBytes)
	o.tail = once(remote, o.tailStart(), o.Size())
	return o
}

func once(remote *storage.Object, from, to int64) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) {
		data := make([]byte, to-from)
		_, err := remote.ReadAt(data, from)
		return data, err
	})
}

func (o *Object) tailStart() int64 {
	if o.Size() <= smallObject {
		return 0
	}
	return o.Size() - tailBytes
}

// ReadAt implements io.ReaderAt.
func (o *Object) ReadAt(dst []byte, offset int64) (int, error) {
	end := offset + int64(len(dst))
	tailStart := o.tailStart()
	switch {
	case offset >= tailStart:
		return readKept(o.tail, dst, offset-tailStart)
	case end <= headBytes:
		return readKept(o.head, dst, offset)
	case end <= tailStart:
		return o.Object.ReadAt(dst, offset)
	}
	n, err := o.Object.ReadAt(dst[:tailStart-offset], offset)
	if err != nil {
		return n, err
	}
	rest, err := readKept(o.tail, dst[n:], 0)
	return n + rest, err
}

func readKept(kept func() ([]byte, error), dst []byte, offset int64) (int, error) {
	data, err := kept()
	if err != nil {
		return 0, err
	}
	return bytes.NewReader(data).ReadAt(dst, offset)
}
