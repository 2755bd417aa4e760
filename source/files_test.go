package source_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/klauspost/compress/zstd"
)

// This file writes small binary files for the tests.

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func written(write func(io.Writer) error) string {
	var buf bytes.Buffer
	must(0, write(&buf))
	return buf.String()
}

func gzipped(s string) string {
	return written(func(w io.Writer) error {
		z := gzip.NewWriter(w)
		must(io.WriteString(z, s))
		return z.Close()
	})
}

func zstded(s string) string { return string(must(zstd.NewWriter(nil)).EncodeAll([]byte(s), nil)) }

// zipped stores its members plainly, so that a fuzzer can reach into them.
func zipped(members map[string]string) string {
	return written(func(w io.Writer) error {
		z := zip.NewWriter(w)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			must(io.WriteString(must(z.CreateHeader(&zip.FileHeader{Name: name})), members[name]))
		}
		return z.Close()
	})
}

// npyOf takes the header's descr and shape, and the values in little-endian order.
func npyOf(descr, shape string, values ...any) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }\n", descr, shape)
	data := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	data = append(data, header...)
	for _, v := range values {
		data = must(binary.Append(data, binary.LittleEndian, v))
	}
	return string(data)
}

// workbook has two sheets, of which the first is the second part and holds the given rows.
func workbook(rows string) string {
	return zipped(map[string]string{
		"xl/workbook.xml": `<workbook xmlns:r="r"><sheets><sheet r:id="b"/><sheet r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Target="worksheets/sheet1.xml"/>` +
			`<Relationship Id="b" Target="/xl/worksheets/sheet2.xml"/><Relationship Id="c" Type="x/sharedStrings" Target="strings.xml"/></Relationships>`,
		"xl/strings.xml":           `<sst><si><t>label</t></si><si><r><t>pr</t></r><r><t>ed</t></r></si><si><t>user</t></si></sst>`,
		"xl/worksheets/sheet1.xml": `<worksheet/>`,
		"xl/worksheets/sheet2.xml": `<worksheet><sheetData>` + rows + `</sheetData></worksheet>`,
	})
}

func arrowOf(file bool, rows string, fields ...arrow.Field) string {
	schema := arrow.NewSchema(fields, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	return written(func(w io.Writer) error {
		if file {
			out := must(ipc.NewFileWriter(w, ipc.WithSchema(schema), ipc.WithLZ4()))
			return errors.Join(err, out.Write(batch), out.Close())
		}
		out := ipc.NewWriter(w, ipc.WithSchema(schema))
		return errors.Join(err, out.Write(batch), out.Close())
	})
}

func field(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}
