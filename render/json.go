package render

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/assay-eval/assay"
)

// JSON writes the report with every digit of each value.
func JSON(w io.Writer, r *assay.Report) error {
	frame, err := json.MarshalIndent(withoutResults(r), "", "  ")
	if err != nil {
		return err
	}
	return writeInFrame(w, append(frame, '\n'), r.Results, true)
}

// CompactJSON writes what json.Marshal would, and is quicker.
func CompactJSON(w io.Writer, r *assay.Report) error {
	frame, err := json.Marshal(withoutResults(r))
	if err != nil {
		return err
	}
	return writeInFrame(w, frame, r.Results, false)
}

func withoutResults(r *assay.Report) *assay.Report {
	rest := *r
	rest.Results = r.Results[:0]
	return &rest
}

// writeInFrame writes the JSON of a report without results, and the results in their place.
func writeInFrame(w io.Writer, frame []byte, results []assay.Result, indented bool) error {
	if len(results) == 0 {
		_, err := w.Write(frame)
		return err
	}
	gap := bytes.IndexByte(frame, '[') + 1 // The results are the first list.
	if _, err := w.Write(frame[:gap]); err != nil {
		return err
	}
	err := writeSpans(w, len(results), func(text []byte, from, to int) ([]byte, error) {
		e := encoder{text: text, indented: indented, depth: 2, first: from == 0}
		for i := from; i < to; i++ {
			e.next()
			e.result(&results[i])
		}
		if to == len(results) {
			e.depth--
			e.newLine()
		}
		return e.text, e.err
	})
	if err != nil {
		return err
	}
	_, err = w.Write(frame[gap:])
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
