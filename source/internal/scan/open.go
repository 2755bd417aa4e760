package scan

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-eval/assay/internal/arrow"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/csv"
	"github.com/assay-eval/assay/source/internal/fetch"
	"github.com/assay-eval/assay/source/internal/jsonl"
	"github.com/assay-eval/assay/source/internal/libsvm"
	"github.com/assay-eval/assay/source/internal/npy"
	"github.com/assay-eval/assay/source/internal/parquet"
	"github.com/assay-eval/assay/source/internal/text"
	"github.com/assay-eval/assay/source/internal/trec"
)

// Formats lists the values of Request.Format.
func Formats() []string {
	return []string{"csv", "tsv", "parquet", "arrow", "jsonl", "npy", "xlsx", "libsvm", "trec"}
}

var extensions = map[string]string{
	".csv": "csv",
	".tsv": "tsv", ".tab": "tsv",
	".parquet": "parquet", ".pq": "parquet",
	".arrow": "arrow", ".arrows": "arrow", ".feather": "arrow", ".ipc": "arrow",
	".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl",
	".npy": "npy", ".npz": "npy",
	".xlsx": "xlsx", ".xlsm": "xlsx",
	".svm": "libsvm", ".libsvm": "libsvm",
	".trec": "trec", ".qrels": "trec",
}

const (
	zipMagic           = "PK\x03\x04"
	gzipMagic          = "\x1f\x8b"
	zstdMagic          = "\x28\xb5\x2f\xfd"
	zstdSkippableMagic = "\x50\x2a\x4d\x18"
)

const streamBuffer = 64 << 10

// A Request is what to read from each of some files.
type Request struct {
	table.Request
	Format   string // "" to go by the file
	Fallback string // the format of text whose name does not tell
	TempDir  string
	Notice   func(text string)

	// Store holds the cap under which the bytes of remote files wait. It may be nil.
	Store *spill.Store

	several bool // the file is one of several
	remote  remote
}

// mayBeTREC reports whether a table with no header would be a run or its judgements.
func (req *Request) mayBeTREC() bool {
	return req.Fallback == "trec" && req.Format == "" && req.Header == table.Named
}

// An opened is a file on its way from bytes to rows.
type opened struct {
	reader table.Reader

	stream  *bufio.Reader
	file    *os.File // if it holds just the bytes of stream
	size    int64
	fetched *fetch.File // if the file is remote
	// fromFolders names the columns that the file lacks, and that its folders give.
	fromFolders []string
	cleanup     []func() error
}

func (o *opened) close() {
	for _, undo := range slices.Backward(o.cleanup) {
		_ = undo() // Nothing was written that is still needed.
	}
}

// Probe opens a file and reads no rows. A file that lacks a wanted column gives a *table.Absent.
func Probe(f paths.File, req Request) error {
	req.remote.pool = exchange.NewPool(req.Store)
	defer req.remote.pool.Close()
	if err := req.findObject(f); err != nil {
		return err
	}
	o, err := openFormat(f, req)
	if err != nil {
		return err
	}
	o.close()
	return nil
}

func openFormat(f paths.File, req Request) (*opened, error) {
	req.Path = f.Name()
	if req.remote.object != nil {
		return openRemote(f, req)
	}
	o := &opened{size: f.Size}
	raw := os.Stdin
	if f.Path != paths.Stdin {
		var err error
		raw, err = os.Open(f.Path)
		if err != nil {
			return nil, paths.Error(f.Path, err)
		}
		o.cleanup = append(o.cleanup, raw.Close)
		if f.Size > 0 {
			o.file = raw
		}
	}
	var err error
	o.reader, err = o.startReading(raw, f, req)
	if err != nil {
		o.close()
		return nil, err
	}
	return o, nil
}

func (o *opened) startReading(raw io.Reader, f paths.File, req Request) (table.Reader, error) {
	if o.file != nil && isParquet(o.file, req) {
		return parquet.Open(req.Request, o.file, o.size)
	}
	progress := &counted{Reader: raw}
	o.stream = bufio.NewReaderSize(progress, streamBuffer)
	if err := o.decompress(); err != nil {
		return nil, text.ReadError(req.Path, err)
	}
	if req.several && f.Size > 0 && o.atEnd() { // Spark compresses an empty part too.
		req.Notice(paths.EmptyNotice([]string{f.Path}))
		return noRows{}, nil
	}
	if o.file == nil { // A reader reports its own progress, unless it gets a stream.
		progress.tell = req.Progress
		req.Progress = func(int64) {}
	}
	format := o.format(f, req)
	reader, err := o.newReader(req, format)
	if err != nil || format == "parquet" || !req.rulesOutAll() { // Parquet judges each row group, with more to go by.
		return reader, err
	}
	req.Progress(f.Size)
	return noRows{}, nil
}

// isParquet spares such a file the buffer of a stream, which would cost a small one as much as its rows.
func isParquet(file io.ReaderAt, req Request) bool {
	if req.Format != "" && req.Format != "parquet" {
		return false
	}
	start := make([]byte, 8)
	n, _ := file.ReadAt(start, 0) // The next read meets any error again.
	return parquet.Is(start[:n])
}

// rulesOutAll reports whether the names of the file's folders are enough to leave it unread.
func (req *Request) rulesOutAll() bool {
	return req.RulesOut != nil && !req.First && req.RulesOut(func(int) column.Extent { return column.Extent{} })
}

func (o *opened) atEnd() bool {
	_, err := o.stream.Peek(1)
	return errors.Is(err, io.EOF)
}

type noRows struct{}

func (noRows) Next(*table.Memory) (table.Task, error) { return nil, nil }

type counted struct {
	io.Reader
	tell func(bytes int64)
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if c.tell != nil {
		c.tell(int64(n))
	}
	return n, err
}

// head returns the first bytes, without waiting for more than a few. The next read meets any error again.
func head(r *bufio.Reader) []byte {
	_, _ = r.Peek(len(npy.Magic))
	b, _ := r.Peek(r.Buffered())
	return b
}

func (o *opened) startsWith(magic string) bool { return bytes.HasPrefix(head(o.stream), []byte(magic)) }

func (o *opened) decompress() error {
	var plain io.Reader
	switch {
	case o.startsWith(gzipMagic):
		r, err := gzip.NewReader(o.stream)
		if err != nil {
			return err
		}
		plain = r
	case o.startsWith(zstdMagic) || o.startsWith(zstdSkippableMagic):
		r, err := zstd.NewReader(o.stream, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		o.cleanup = append(o.cleanup, r.IOReadCloser().Close)
		plain = r
	default:
		return nil
	}
	o.stream = bufio.NewReaderSize(plain, streamBuffer)
	o.file = nil
	return nil
}

// format goes by what was asked, then by first bytes that only one format has, then by name. It may be "".
func (o *opened) format(f paths.File, req Request) string {
	name := strings.ToLower(f.Path)
	for _, suffix := range []string{".gz", ".zst", ".zstd"} {
		name = strings.TrimSuffix(name, suffix)
	}
	byName := extensions[filepath.Ext(name)]
	start := head(o.stream)
	switch {
	case req.Format != "":
		return req.Format
	case parquet.Is(start):
		return "parquet"
	case o.startsWith(arrow.Magic) || o.startsWith(arrow.StreamMagic):
		return "arrow"
	case o.startsWith(npy.Magic):
		return "npy"
	case o.startsWith(zipMagic) && byName != "npy" && byName != "xlsx":
		if bytes.Contains(start[:min(len(start), 512)], []byte(".npy")) {
			return "npy"
		}
		return "xlsx"
	}
	return cmp.Or(byName, req.Fallback)
}

func (o *opened) newReader(req Request, format string) (table.Reader, error) {
	zipped := o.startsWith(zipMagic)
	arrowFile := o.startsWith(arrow.Magic)
	if format == "arrow" && !arrowFile {
		return arrow.OpenStream(req.Request, o.stream)
	}
	if !slices.Contains([]string{"parquet", "arrow", "npy", "xlsx"}, format) {
		return o.newTextReader(req, format)
	}
	if err := o.spool(req.TempDir); err != nil {
		return nil, text.ReadError(req.Path, err)
	}
	switch {
	case format == "parquet":
		return parquet.Open(req.Request, o.file, o.size)
	case format == "arrow":
		return arrow.OpenFile(req.Request, o.file, o.size)
	case format == "npy" && zipped:
		return npy.OpenZip(req.Request, o.file, o.size)
	case format == "npy":
		return npy.Open(req.Request, o.file, o.size)
	}
	return openWorkbook(req, o.file, o.size)
}

// spool copies a stream to a private file, for a format that is read out of order.
func (o *opened) spool(dir string) (err error) {
	if o.file != nil {
		return nil
	}
	o.file, err = spill.TempFile(dir)
	if err != nil {
		return err
	}
	o.cleanup = append(o.cleanup, o.file.Close)
	o.size, err = io.Copy(o.file, o.stream)
	return err
}

func (o *opened) newTextReader(req Request, format string) (table.Reader, error) {
	in := text.Input{Stream: o.stream, File: o.file, Size: o.size}
	start := head(o.stream)
	// Text that starts in ASCII has no byte order mark, so tasks can read it in place.
	if o.file == nil || len(start) == 0 || start[0] >= 0x80 {
		decoded := bufio.NewReader(transform.NewReader(o.stream, unicode.BOMOverride(transform.Nop)))
		in = text.Input{Stream: decoded}
		start = head(decoded)
	}
	switch {
	case format == "jsonl" || format == "" && bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")):
		return jsonl.Open(req.Request, in)
	case format == "libsvm" || format == "" && libsvm.Is(start):
		return libsvm.Open(req.Request, in)
	case format == "trec" || format == "tsv" && req.mayBeTREC() && trec.Is(start, req.Wants):
		return trec.Open(req.Request, in)
	}
	return csv.Open(req.Request, in, format == "tsv")
}
