package render

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/assay-eval/assay"
)

// JSON writes the report with every digit of each value.
func JSON(w io.Writer, r *assay.Report) error {
	rest := *r
	if len(r.Results) > 0 {
		rest.Results = []assay.Result{}
	}
	frame, err := json.MarshalIndent(rest, "", "  ")
	if err != nil {
		return err
	}
	frame = append(frame, '\n')
	if len(r.Results) == 0 {
		_, err = w.Write(frame)
		return err
	}
	gap := bytes.IndexByte(frame, '[') + 1 // The results are the first list.
	if _, err := w.Write(frame[:gap]); err != nil {
		return err
	}
	err = writeSpans(w, len(r.Results), func(text []byte, from, to int) ([]byte, error) {
		e := encoder{text: text, indented: true, depth: 2, first: from == 0}
		for i := from; i < to; i++ {
			e.next()
			e.result(&r.Results[i])
		}
		return e.text, e.err
	})
	if err != nil {
		return err
	}
	_, err = w.Write(append([]byte("\n  "), frame[gap:]...))
	return err
}

// JSONLines writes each result as one line of JSON.
func JSONLines(w io.Writer, r *assay.Report) error {
	return writeSpans(w, len(r.Results), func(text []byte, from, to int) ([]byte, error) {
		e := encoder{text: text}
		for i := from; i < to; i++ {
			e.result(&r.Results[i])
			e.text = append(e.text, '\n')
		}
		return e.text, e.err
	})
}
