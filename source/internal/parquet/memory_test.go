package parquet

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/internal/table/tabletest"
)

// longTexts returns a file with 20 MB of text, which compresses to little.
func longTexts(t *testing.T, enc encoding.Encoding, pageBytes int) (file []byte, cells []string) {
	start := strings.Repeat("x", 16_000)
	value := func(i int) any { return start + fmt.Sprint(i) }
	return write(t, rand.New(rand.NewPCG(1, 1)), parquet.Encoded(parquet.String(), enc), value, 1250, -1,
		parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(pageBytes))
}

func TestABlockHoldsLittleText(t *testing.T) {
	for _, enc := range []encoding.Encoding{&parquet.Plain, &parquet.DeltaLengthByteArray, &parquet.DeltaByteArray} {
		file, want := longTexts(t, enc, 1<<20)
		var got []string
		err := scan(file, "x", func(b *table.Block) error {
			if b.Len*16_000 > 2*blockText {
				t.Errorf("%v: a block has %d rows", enc, b.Len)
			}
			got = appendCells(got, b.Columns[0])
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%v: read %d rows of %d, or others: %v", enc, len(got), len(want), err)
		}
	}
}

func TestALargePageIsRefusedWithASizeThatWorks(t *testing.T) {
	for _, enc := range []encoding.Encoding{&parquet.Plain, &parquet.DeltaByteArray} {
		file, cells := longTexts(t, enc, 32<<20)
		read := func(mebibytes int64) string {
			req := tabletest.Request(table.Wants(table.Text, "", "x"))
			req.Allowance = table.NewAllowance(mebibytes<<20, 1)
			return tabletest.Read(Open(req, bytes.NewReader(file), int64(len(file))))
		}
		refusal := read(1)
		_, advice, _ := strings.Cut(refusal, " MiB to read; give --memory ")
		var mebibytes int64
		if n, _ := fmt.Sscanf(advice, "%dMiB", &mebibytes); n != 1 || !strings.Contains(refusal, `column "x"`) {
			t.Fatalf("%v: got %.200s", enc, refusal)
		}
		if got := read(mebibytes); !strings.HasSuffix(got, "1250: "+cells[1249]) {
			t.Errorf("%v: with %d MiB, got %.200s", enc, mebibytes, got)
		}
	}
}
