package lists

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/internal/table"
)

// A visitor gets a row's number, and the values of some columns. A list is a []any, and an object or a map a map[string]any.
type visitor func(line int64, row map[string]any) error

func eachRow(file paths.File, format string, names []string, visit visitor) error {
	if file.Size < 0 {
		return fmt.Errorf("%s: lists are read more than once, so not from a pipe; name a file", file.Name())
	}
	in, err := file.Session.Open(file.Path)
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // It is only read.
	text := bufio.NewReaderSize(in, 1<<20)
	head, _ := text.Peek(4) // A shorter file is no Parquet.
	if format == "parquet" || format == "" && string(head) == "PAR1" {
		err = table.Contain(func() error { return eachParquetRow(in, file.Size, names, visit) })
	} else {
		err = eachLine(text, names, visit)
	}
	if failure := storage.Failure(err); failure != nil {
		return failure
	}
	if err != nil && !errors.As(err, new(*assay.InputError)) && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", file.Name(), err)
	}
	return err
}

// eachLine takes the columns to be the keys of the first line. A later line that lacks one has null there.
func eachLine(in *bufio.Reader, names []string, visit visitor) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 1<<30)
	var keys []string
	for line := int64(1); lines.Scan(); line++ {
		text := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(text) == 0 {
			continue
		}
		var fields map[string]json.RawMessage
		err := json.Unmarshal(text, &fields)
		if err != nil { // A failed read leaves half a line.
			return cmp.Or(lines.Err(), fmt.Errorf("line %d is not a JSON object; give lists as Parquet, or as JSON Lines that are not compressed", line))
		}
		if keys == nil {
			keys, err = find(slices.Sorted(maps.Keys(fields)), names)
		}
		if err != nil {
			return err
		}
		row := make(map[string]any, len(names))
		for i, name := range names {
			row[name] = decoded(fields[keys[i]])
		}
		if err := visit(line, row); err != nil {
			return err
		}
	}
	return lines.Err()
}

func decoded(text json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // The line has been checked, and no text leaves nil.
	return value
}

// find returns the file's own spelling of each name.
func find(columns, names []string) ([]string, error) {
	places, err := table.FindAll(columns, table.Wants(table.Text, "", names...))
	found := make([]string, len(places))
	for i, place := range places {
		found[i] = columns[place]
	}
	return found, err
}

func eachParquetRow(in io.ReaderAt, size int64, names []string, visit visitor) error {
	file, err := parquet.OpenFile(in, size, parquet.ReadBufferSize(1<<20), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)) // Few reads suit a remote file.
	if err != nil {
		return err
	}
	fields := map[string]parquet.Field{}
	for _, field := range file.Schema().Fields() {
		fields[field.Name()] = field
	}
	keys, err := find(slices.Sorted(maps.Keys(fields)), names)
	if err != nil {
		return err
	}
	wanted := parquet.Group{}
	for _, key := range keys {
		wanted[key] = fields[key]
	}
	if len(keys) == 0 {
		return eachEmptyRow(file.NumRows(), visit)
	}
	rows := parquet.NewReader(file, parquet.NewSchema(file.Schema().Name(), wanted))
	for line := int64(1); line <= file.NumRows(); line++ {
		values := map[string]any{}
		if err := rows.Read(&values); err != nil {
			return cmp.Or(storage.Failure(err), fmt.Errorf("row %d cannot be read: %s; write the file again", line, err.Error()))
		}
		row := make(map[string]any, len(names))
		for i, name := range names {
			row[name] = values[keys[i]]
		}
		if err := visit(line, row); err != nil {
			return err
		}
	}
	return nil
}

func eachEmptyRow(rows int64, visit visitor) error {
	for line := range rows {
		if err := visit(line+1, nil); err != nil {
			return err
		}
	}
	return nil
}
