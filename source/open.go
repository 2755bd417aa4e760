package source

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-eval/assay/source/internal/csv"
	"github.com/assay-eval/assay/source/internal/parquet"
	"github.com/assay-eval/assay/source/internal/table"
)

func openError(path string, err error) error {
	if e := (*fs.PathError)(nil); errors.As(err, &e) {
		err = e.Err
	}
	return fmt.Errorf("%s: %w; check the path and its permissions", path, err)
}

func displayName(path string) string {
	if path == Stdin {
		return "stdin"
	}
	return path
}

// open returns a reader for the file's format. The caller closes the file.
func open(req table.Request, file *os.File) (table.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, openError(req.Path, err)
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s: this is a folder; name the files in it", req.Path)
	}
	stream := bufio.NewReaderSize(file, 64<<10)
	head, _ := stream.Peek(5)                                                 // The next read meets any error again.
	regular := info.Mode().IsRegular() && info.Size() > 0 && file != os.Stdin // which may be past its start
	if parquet.Is(head) || strings.EqualFold(filepath.Ext(req.Path), ".parquet") {
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s: Parquet cannot be read from a pipe; save it to a file", req.Path)
		}
		return parquet.Open(req, file, info.Size())
	}
	// Text that starts in ASCII has no byte order mark, so tasks can read it in place.
	if regular && len(head) > 0 && head[0] < 0x80 {
		return csv.Open(req, stream, file, info.Size())
	}
	return csv.Open(req, transform.NewReader(counted{stream, req.Progress}, unicode.BOMOverride(transform.Nop)), nil, 0)
}

type counted struct {
	io.Reader
	progress func(bytes int64)
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.progress(int64(n))
	return n, err
}
