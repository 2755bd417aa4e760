package replace

import (
	"errors"
	"io"

	"github.com/assay-eval/assay/internal/parallel"
)

// upload sends an object as it is written. A store shows none until its last byte has come, and a failed write ends the upload.
func (p *Pending) upload() error {
	from, to := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := parallel.Guard(func() error { return fill(to, p.write) })
		to.CloseWithError(err)
		written <- err
	}()
	putErr := p.session.Put(p.Path, from)
	from.CloseWithError(errUploadEnded)
	writeErr := <-written
	if writeErr != nil && !errors.Is(writeErr, errUploadEnded) {
		return writeErr
	}
	p.done.Store(putErr == nil)
	return putErr
}

var errUploadEnded = errors.New("the upload has ended")
