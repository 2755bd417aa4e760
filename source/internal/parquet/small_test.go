package parquet

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// randomRuns returns runs of both kinds, short and long, and the numbers that they hold.
func randomRuns(rng *rand.Rand, width int) (data []byte, numbers []uint32) {
	for range rng.IntN(60) {
		n := 1 + rng.IntN(1<<rng.IntN(9))
		if rng.IntN(2) == 0 {
			n += 9000 * (rng.IntN(50) / 49)
			value := uint32(rng.IntN(1 << width))
			data = binary.AppendUvarint(data, uint64(2*n))
			data = append(data, binary.LittleEndian.AppendUint32(nil, value)[:(width+7)/8]...)
			numbers = append(numbers, slices.Repeat([]uint32{value}, n)...)
			continue
		}
		packed := make([]byte, n*width)
		for i := range 8 * n {
			value := rng.IntN(1 << width)
			numbers = append(numbers, uint32(value))
			for bit := range width {
				packed[(i*width+bit)/8] |= byte(value>>bit&1) << ((i*width + bit) % 8)
			}
		}
		data = append(binary.AppendUvarint(data, uint64(2*n+1)), packed...)
	}
	return slices.Grow(data, padding), numbers
}

func TestBytesAreThoseOfTheNumbers(t *testing.T) {
	var bytesOf byteTable
	for trial := range 400 {
		rng := rand.New(rand.NewPCG(uint64(trial), 0))
		width := trial % 10
		values := []uint8{7, 0, 127, 3, 1, 9, 4}[:1+rng.IntN(7)]
		data, numbers := randomRuns(rng, width)
		h := hybrid{data: data, width: uint(width)}
		bytesOf.set(values)
		got := make([]uint8, len(numbers))
		for rest := got; len(rest) > 0; {
			n := min(len(rest), 1+rng.IntN(1<<rng.IntN(16)))
			if err := bytesOf.read(&h, rest[:n]); err != nil {
				t.Fatalf("trial %d: %v", trial, err)
			}
			rest = rest[n:]
		}
		for i, number := range numbers {
			want := uint8(noByte)
			if int(number) < len(values) {
				want = values[number]
			}
			if got[i] != want {
				t.Fatalf("trial %d: byte %d is %d, want %d", trial, i, got[i], want)
			}
		}
		if bytesOf.read(&h, make([]uint8, 1)) == nil {
			t.Fatalf("trial %d: read past the end", trial)
		}
	}
}

func TestSmallLabelsComeAsBytes(t *testing.T) {
	for _, tc := range []struct {
		name    string
		node    parquet.Node
		value   func(int) any
		limit   int64 // of the dictionary, past which pages are plain
		asBytes bool
	}{
		{"integers", parquet.Int(64), func(i int) any { return int64(i % 5) }, 0, true},
		{"whole floats", parquet.Leaf(parquet.FloatType), func(i int) any { return float32(i % 2) }, 0, true},
		{"fractions", parquet.Leaf(parquet.DoubleType), func(i int) any { return float64(i%3) / 2 }, 0, false},
		{"negatives", parquet.Int(32), func(i int) any { return int32(i%3 - 1) }, 0, false},
		{"plain pages follow", parquet.Int(32), func(i int) any { return int32(i % 100) }, 16, false},
	} {
		node := parquet.Encoded(tc.node, &parquet.RLEDictionary)
		file, want := write(t, rand.New(rand.NewPCG(1, 0)), node, tc.value, 3000, 5, parquet.PageBufferSize(512), parquet.DictionaryMaxBytes(tc.limit))
		req := table.Request{Wants: table.Wants(table.Number, "--label", "x"), Progress: func(int64) {}}
		r, err := Open(req, bytes.NewReader(file), int64(len(file)))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		task, _ := r.Next(new(table.Memory))
		err = task(func(b *table.Block) error {
			c := b.Columns[0]
			if (c.Kind == column.Uint8) != tc.asBytes {
				t.Errorf("%s: the kind is %v", tc.name, c.Kind)
			}
			got = appendCells(got, c)
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: the values differ, with %v", tc.name, err)
		}
	}
}
