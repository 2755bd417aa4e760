package fetch

import (
	"io"

	"github.com/assay-eval/assay/internal/table"
)

// Stream plans all of a file, and returns its bytes in order.
func (f *File) Stream() io.Reader {
	var parts [][]table.Span
	for from := int64(0); from < f.object.Size(); from += pieceBytes {
		parts = append(parts, []table.Span{{From: from, To: from + pieceBytes}})
	}
	f.Plan(parts)
	return &stream{file: f}
}

type stream struct {
	file *File
	at   int64
}

func (s *stream) Read(p []byte) (int, error) {
	left := s.file.object.Size() - s.at
	if left == 0 {
		return 0, io.EOF
	}
	n, err := s.file.ReadAt(p[:min(int64(len(p)), left)], s.at)
	for part := s.at / pieceBytes; part < (s.at+int64(n))/pieceBytes; part++ {
		s.file.Done(int(part))
	}
	s.at += int64(n)
	return n, err
}
