package scan

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/source/internal/fetch"
	"github.com/assay-eval/assay/source/internal/parquet"
)

// remote is the part of a Request that is about objects in a store.
type remote struct {
	pool   *exchange.Pool
	object *fetch.Object // that is being opened, which may take several tries
}

// findObject sets the request's object, if the file is one.
func (req *Request) findObject(f paths.File) error {
	if !storage.IsRemote(f.Path) || req.remote.object != nil {
		return nil
	}
	object, err := f.Session.OpenObject(f.Path)
	if err != nil {
		return paths.Error(f.Path, err)
	}
	req.remote.object = fetch.NewObject(object)
	return nil
}

// bytesAhead is how far a file is fetched past its reader.
func (req *Request) bytesAhead() int64 { return min(32<<20, req.Store.Limit()/16) }

// openRemote reads Parquet by ranges, and any other format as a stream.
func openRemote(f paths.File, req Request) (_ *opened, err error) {
	o := &opened{size: f.Size, fetched: fetch.Open(req.remote.object, req.remote.pool)}
	o.cleanup = append(o.cleanup, o.fetched.Close)
	if isParquet(o.fetched, req) {
		o.fetched.ReadAhead(req.bytesAhead())
		o.reader, err = parquet.Open(req.Request, o.fetched, o.size)
	} else {
		o.reader, err = o.startReading(o.fetched.Stream(), f, req)
	}
	if err != nil {
		o.close()
		return nil, o.explain(err)
	}
	if _, unread := o.reader.(noRows); !unread {
		o.fetched.ReadAhead(req.bytesAhead())
	}
	return o, nil
}

// explain puts any failure of the store in place of the error that a decoder made of it.
func (o *opened) explain(err error) error {
	if err == nil || o.fetched == nil {
		return err
	}
	return cmp.Or(o.fetched.Failure(), err)
}

// rulesOutUnopened reports whether an object's folders rule it out, by columns that the first file also took from its own.
// A file on disk is opened all the same, since that costs little, and shows whether it has such a column itself.
func (req *Request) rulesOutUnopened(f paths.File, fromFolders []string) bool {
	if !storage.IsRemote(f.Path) || req.RulesOut == nil || req.First || fromFolders == nil {
		return false
	}
	return req.RulesOut(func(want int) column.Extent {
		name := req.Wants[want].Name
		value, ok := partition(f.Path, name)
		if !ok || !slices.Contains(fromFolders, name) {
			return column.Extent{}
		}
		return extentOfConstant(value)
	})
}

// fetchAhead opens the next objects on goroutines of their own, since they wait on the network and not on a core.
func (q *queue) fetchAhead() {
	const mostObjects = 32
	q.mu.Lock()
	defer q.mu.Unlock()
	room := 2 * q.req.bytesAhead()
	for i, f := range q.files[q.taken:] {
		if !q.begun || i == mostObjects || room < 0 || !storage.IsRemote(f.Path) {
			return
		}
		if i == len(q.ahead) {
			o := q.opening(f)
			q.ahead = append(q.ahead, o)
			go o.open() //nolint:errcheck // An error waits for its file's turn.
		}
		room -= f.Size
	}
}
