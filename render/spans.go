package render

import (
	"context"
	"io"

	"github.com/assay-eval/assay/internal/parallel"
)

// spanLen results make a text that stays in cache until it is written.
const spanLen = 1024

// writeSpans has all cores word n results, a span at a time, and writes the texts in order. word appends to an empty text.
func writeSpans(w io.Writer, n int, word func(text []byte, from, to int) ([]byte, error)) error {
	if n <= spanLen {
		text, err := word(make([]byte, 0, 512), 0, n)
		if err != nil {
			return err
		}
		_, err = w.Write(text)
		return err
	}
	spans := (n + spanLen - 1) / spanLen
	texts := make([][]byte, min(parallel.Threads(0), spans))
	turns := make([]chan bool, spans+1) // Each tells a span whether all before it were written.
	for i := range turns {
		turns[i] = make(chan bool, 1)
	}
	turns[0] <- true
	return parallel.For(context.Background(), len(texts), spans, func(worker, i int) (err error) {
		written := false
		defer func() { turns[i+1] <- written }()
		texts[worker], err = word(texts[worker][:0], i*spanLen, min(i*spanLen+spanLen, n))
		if err != nil || !<-turns[i] {
			return err
		}
		_, err = w.Write(texts[worker])
		written = err == nil
		return err
	})
}
