package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

func scan(file []byte, name string, emit func(*table.Block) error) error {
	r, err := Open(table.Request{Path: "f.parquet", Wants: []table.Want{{Name: name}}, Threads: 2, Progress: func(int64) {}}, bytes.NewReader(file), int64(len(file)))
	for m := new(table.Memory); err == nil; {
		var task table.Task
		task, err = r.Next(m)
		if task == nil {
			break
		}
		err = task(emit)
	}
	return err
}

// read returns a column as text, with "null" for a missing value.
func read(file []byte, name string) (cells []string, err error) {
	err = scan(file, name, func(b *table.Block) error {
		if b.Row != int64(len(cells)+1) || len(cells) > 1<<20 {
			return errors.New("rows are misnumbered, or too many for a test")
		}
		cells = appendCells(cells, b.Columns[0])
		return nil
	})
	return cells, err
}

func appendCells(cells []string, c column.Column) []string {
	for i := range c.Len() {
		if c.IsMissing(i) {
			cells = append(cells, "null")
		} else {
			cells = append(cells, c.Text(i))
		}
	}
	return cells
}

// write has parquet-go write a column x of n values, of which about nulls in 100 are null.
func write(t testing.TB, rng *rand.Rand, node parquet.Node, value func(int) any, n, nulls int, options ...parquet.WriterOption) (file []byte, cells []string) {
	t.Helper()
	def := 0
	if nulls >= 0 {
		node, def = parquet.Optional(node), 1
	}
	var buf bytes.Buffer
	w := parquet.NewWriter(&buf, append(options, parquet.NewSchema("t", parquet.Group{"x": node}))...)
	rows := make([]parquet.Row, n)
	for i := range rows {
		v := value(rng.IntN(1 << rng.IntN(12)))
		rows[i] = (parquet.Row{parquet.ValueOf(v).Level(0, def, 0)})
		if rng.IntN(100) < nulls {
			v, rows[i][0] = "null", parquet.NullValue().Level(0, 0, 0)
		}
		cells = append(cells, fmt.Sprint(v))
	}
	_, err := w.WriteRows(rows)
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return buf.Bytes(), cells
}

var (
	intEncodings   = []encoding.Encoding{&parquet.Plain, &parquet.RLEDictionary, &parquet.DeltaBinaryPacked, &parquet.ByteStreamSplit}
	floatEncodings = []encoding.Encoding{&parquet.Plain, &parquet.RLEDictionary, &parquet.ByteStreamSplit}
	codecs         = []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Lz4Raw, &parquet.Brotli}
	types          = []struct {
		node      parquet.Node
		value     func(int) any
		encodings []encoding.Encoding
	}{
		{parquet.Leaf(parquet.BooleanType), func(i int) any { return i%3 == 1 }, []encoding.Encoding{&parquet.Plain, &parquet.RLE}},
		{parquet.Int(32), func(i int) any { return int32(i - 5) }, intEncodings},
		{parquet.Uint(32), func(i int) any { return ^uint32(i) }, intEncodings},
		{parquet.Int(64), func(i int) any { return int64(i-5) << 50 }, intEncodings},
		{parquet.Uint(64), func(i int) any { return ^uint64(i) }, intEncodings},
		{parquet.Leaf(parquet.FloatType), func(i int) any { return float32(i) / 7 }, floatEncodings},
		{parquet.Leaf(parquet.DoubleType), func(i int) any { return float64(i) / 7 }, floatEncodings},
		{parquet.String(), func(i int) any { return strings.Repeat("ab", i%4) + fmt.Sprint(i)[1:] },
			[]encoding.Encoding{&parquet.Plain, &parquet.RLEDictionary, &parquet.DeltaLengthByteArray, &parquet.DeltaByteArray}},
	}
)

// eachFile writes a small file for every type and encoding, with the other settings drawn at random.
func eachFile(t testing.TB, seed uint64, rows int, visit func(name string, file []byte, cells []string)) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for _, typ := range types {
		for _, enc := range typ.encodings {
			codec := codecs[rng.IntN(len(codecs))]
			version := 1 + rng.IntN(2)
			nulls := []int{-1, 0, 10, 100}[rng.IntN(4)]
			file, cells := write(t, rng, parquet.Encoded(typ.node, enc), typ.value, rng.IntN(rows), nulls, parquet.Compression(codec),
				parquet.DataPageVersion(version), parquet.PageBufferSize(64<<rng.IntN(10)), parquet.MaxRowsPerRowGroup(int64(1+rows/3)))
			visit(fmt.Sprintf("%v %v %v v%d nulls=%d", typ.node.Type(), enc, codec, version, nulls), file, cells)
		}
	}
}

func TestReadsWhatParquetGoWrites(t *testing.T) {
	for seed := range uint64(6) {
		eachFile(t, seed, 9000, func(name string, file []byte, want []string) {
			got, err := read(file, "x")
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: %d cells, %v; want %d other ones", name, len(got), err, len(want))
			}
		})
	}
}

func TestLargeRowGroupIsSplit(t *testing.T) {
	file, want := write(t, rand.New(rand.NewPCG(1, 0)), parquet.Encoded(types[1].node, &parquet.RLEDictionary), types[1].value, 2*minTaskRows+77, 3)
	got, err := read(file, "x")
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%d cells, %v; want %d other ones", len(got), err, len(want))
	}
}

func TestNestedColumns(t *testing.T) {
	type inner struct {
		Score *float64 `parquet:"score"`
	}
	type row struct {
		Tags  []string `parquet:"tags,list"`
		Model *inner   `parquet:"model"`
	}
	half := 0.5
	var buf bytes.Buffer
	err := parquet.Write(&buf, []row{{Model: &inner{&half}}, {Model: &inner{}}, {Tags: []string{"a"}}})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := read(buf.Bytes(), "model.score"); err != nil || !slices.Equal(got, []string{"0.5", "null", "null"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := read(buf.Bytes(), "tag"); err == nil || !strings.Contains(err.Error(), `did you mean "tags"?`) {
		t.Errorf("got %v", err)
	}
}

// Pages here have checksums, so a flipped bit can only be refused or land in what is not read.
func TestDamageIsRefused(t *testing.T) {
	eachFile(t, 1, 60, func(name string, file []byte, want []string) {
		_, err := read(file[:len(file)-1], "x")
		if err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%s, cut short: got %v", name, err)
		}
		refused := 0
		for i := 0; i < len(file); i += 3 {
			damaged := slices.Clone(file)
			damaged[i] ^= 1 << (i % 8)
			if got, err := read(damaged, "x"); err != nil {
				refused++
			} else if len(got) != len(want) {
				t.Errorf("%s, byte %d flipped: %d rows, want %d", name, i, len(got), len(want))
			}
		}
		if refused == 0 {
			t.Errorf("%s: no damage was noticed", name)
		}
	})
}

func FuzzRead(f *testing.F) {
	eachFile(f, 2, 40, func(_ string, file []byte, _ []string) { f.Add(file) })
	f.Fuzz(func(t *testing.T, file []byte) {
		_, err := read(file, "x")
		if err != nil && !strings.HasPrefix(err.Error(), "f.parquet") && !strings.Contains(err.Error(), "for a test") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

// BenchmarkPages sets this package's walk over pages beside parquet-go's page
// reader, which here is spared the copy into a batch.
func BenchmarkPages(b *testing.B) {
	file, _ := write(b, rand.New(rand.NewPCG(1, 0)), types[5].node, types[5].value, 1<<20, 0, parquet.DataPageVersion(1))
	b.Run("assay", func(b *testing.B) {
		for b.Loop() {
			if err := scan(file, "x", func(*table.Block) error { return nil }); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("parquet-go", func(b *testing.B) {
		for b.Loop() {
			f, err := parquet.OpenFile(bytes.NewReader(file), int64(len(file)))
			if err != nil {
				b.Fatal(err)
			}
			pages := f.RowGroups()[0].ColumnChunks()[0].Pages()
			for err == nil {
				var page parquet.Page
				page, err = pages.ReadPage()
				parquet.Release(page)
			}
			err = errors.Join(pages.Close(), err)
			if !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
		}
	})
}

// Old writers give only the converted type, and new ones may give only the logical type.
func TestEitherAnnotationIsEnough(t *testing.T) {
	file, _ := write(t, rand.New(rand.NewPCG(1, 0)), parquet.Uint(32), types[2].value, 1, -1)
	for name, erase := range map[string]func(*format.SchemaElement){
		"converted": func(e *format.SchemaElement) { e.LogicalType.Value = nil },
		"logical":   func(e *format.SchemaElement) { e.ConvertedType.Valid = false },
	} {
		r, err := Open(table.Request{Wants: []table.Want{{Name: "x"}}}, bytes.NewReader(file), int64(len(file)))
		if err != nil {
			t.Fatal(err)
		}
		l := r.leaves[0]
		erase(l.SchemaElement)
		if l.choose(table.ID) != nil || l.kind != column.Uint32 {
			t.Errorf("with only the %s type, the column is read as %v", name, l.kind)
		}
	}
}

func TestHadoopLZ4(t *testing.T) {
	block := func(text string) string { return string(rune(len(text)<<4)) + text } // only literals
	framed := func(text string) string {
		return fmt.Sprintf("\x00\x00\x00%c\x00\x00\x00%c", len(text), len(text)+1) + block(text)
	}
	for src, ok := range map[string]bool{
		framed("abc") + framed("defg"): true, block("abcdefg"): true,
		framed("abc"): false, framed("abc") + framed("defgh"): false, framed("abc") + framed("defg")[:10]: false,
	} {
		dst := make([]byte, 7)
		err := decompress(format.Lz4, dst, []byte(src))
		if (err == nil) != ok || ok && string(dst) != "abcdefg" {
			t.Errorf("%q: got %q, %v", src, dst, err)
		}
	}
}

func TestAChunkMustMatchItsRowGroup(t *testing.T) {
	l := &leaf{SchemaElement: new(format.SchemaElement)}
	l.Type.V = format.Float
	for _, tc := range []struct {
		typ    format.Type
		values int64
		ok     bool
	}{{format.Float, 5, true}, {format.Int32, 5, false}, {format.Float, 4, false}, {format.Float, 6, false}} {
		chunk := &columnChunk{MetaData: chunkInfo{Type: tc.typ, NumValues: tc.values, DataPageOffset: 4}}
		if err := new(cursor).open(nil, 100, l, chunk, 5); (err == nil) != tc.ok {
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}

// A damaged header must not make the reader take in a whole large chunk.
func TestTheSearchForAHeaderIsBounded(t *testing.T) {
	junk := bytes.Repeat([]byte{0xff}, 20<<20)
	p := pages{file: bytes.NewReader(junk), end: int64(len(junk))}
	err := p.next()
	if err == nil || len(p.ready) > 16<<20 {
		t.Errorf("read %d bytes, and got %v", len(p.raw), err)
	}
}
