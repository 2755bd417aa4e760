package scan

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/storage"
)

const (
	// smallFile is the most bytes of a file that takes long to open, beside reading it.
	smallFile = 4 << 20
	// maxAhead bounds the files that are open before their turn.
	maxAhead = 64
)

// A queue gives the files in order. Workers open small ones before their turn, so that many parts do not wait for one core.
type queue struct {
	files []paths.File
	req   Request

	mu    sync.Mutex
	taken int
	ahead []*opening // of the files from taken on
	begun bool       // some file has had rows, so that no other is table.Request.First

	fromFolders []string // those of the first file
}

// An opening is a file that is opened once, by the first worker that comes to it.
type opening struct {
	open    func() (*opened, error)
	notices []string // kept for the file's turn
}

func (q *queue) opening(f paths.File) *opening {
	o := new(opening)
	req := q.req
	req.First = !q.begun
	req.Notice = func(text string) { o.notices = append(o.notices, text) }
	fromFolders := q.fromFolders
	o.open = sync.OnceValues(func() (file *opened, err error) {
		if req.rulesOutUnopened(f, fromFolders) {
			req.Progress(f.Size)
			return &opened{reader: noRows{}}, nil
		}
		err = parallel.Guard(func() (err error) {
			file, err = open(f, req)
			return err
		})
		return file, err
	})
	return o
}

// take opens the next file, unless that has been done. Calls do not overlap.
func (q *queue) take() (*opened, error) {
	q.mu.Lock()
	if len(q.ahead) == 0 {
		q.ahead = append(q.ahead, q.opening(q.files[q.taken]))
	}
	o := q.ahead[0]
	q.ahead = slices.Delete(q.ahead, 0, 1)
	q.taken++
	q.mu.Unlock()
	q.fetchAhead()
	file, err := o.open()
	for _, text := range o.notices {
		q.req.Notice(text)
	}
	return file, err
}

// begin notes that a file has had rows.
func (q *queue) begin(file *opened) {
	if q.begun { // Only the caller's turn changes it.
		return
	}
	q.mu.Lock()
	q.begun = true
	q.fromFolders = file.fromFolders
	q.mu.Unlock()
	q.fetchAhead()
}

// openAhead opens small files until enough are ready. An error waits for its file's turn.
func (q *queue) openAhead() {
	for o := q.claim(); o != nil; o = q.claim() {
		_, _ = o.open()
	}
}

func (q *queue) claim() *opening {
	q.mu.Lock()
	defer q.mu.Unlock()
	next := q.taken + len(q.ahead)
	enough := len(q.ahead) >= min(4*(q.req.Threads-1), maxAhead)
	if !q.begun || enough || next == len(q.files) || !isLight(q.files[next]) {
		return nil
	}
	q.ahead = append(q.ahead, q.opening(q.files[next]))
	return q.ahead[len(q.ahead)-1]
}

// isLight reports whether a file is small, and of a format that takes little memory while it is open.
func isLight(f paths.File) bool {
	format := extensions[strings.ToLower(filepath.Ext(f.Path))]
	return !storage.IsRemote(f.Path) && f.Size > 0 && f.Size <= smallFile && slices.Contains([]string{"parquet", "csv", "tsv", "jsonl"}, format)
}

// close closes the files whose turn never came, once the workers have ended.
func (q *queue) close() {
	for _, o := range q.ahead {
		file, err := o.open()
		if err == nil {
			file.close()
		}
	}
}
