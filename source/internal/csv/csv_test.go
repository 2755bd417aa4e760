package csv

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/text"
)

// read returns "line: cells" for each row of the columns c and a, in blocks of size bytes.
func read(input string, size int, seekable bool) (rows []string, err error) {
	defer func(old int) { text.BlockSize = old }(text.BlockSize)
	text.BlockSize = size
	req := table.Request{Path: "f.csv", Wants: []table.Want{{Name: "c", Use: table.Text}, {Name: "a", Use: table.Text}}, Progress: func(int64) {}}
	var r table.Reader
	if seekable {
		r, err = Open(req, text.Input{Stream: strings.NewReader(input), File: strings.NewReader(input), Size: int64(len(input))}, false)
	} else {
		r, err = Open(req, text.Input{Stream: iotest.OneByteReader(strings.NewReader(input))}, false)
	}
	for m := new(table.Memory); err == nil; {
		var task table.Task
		task, err = r.Next(m)
		if task == nil {
			break
		}
		err = task(func(b *table.Block) error {
			for i := range b.Len {
				line := b.Row + int64(i)
				if b.Rows != nil {
					line = b.Rows[i]
				}
				rows = append(rows, fmt.Sprintf("%d: %q %q", line, b.Columns[0].Text(i), b.Columns[1].Text(i)))
			}
			return nil
		})
	}
	return rows, err
}

func TestAgreesWithEncodingCSV(t *testing.T) {
	for trial := range uint64(400) {
		rng := rand.New(rand.NewPCG(trial, 0))
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma = rune(separators[rng.IntN(len(separators))])
		pieces := []string{"1", "0.25", "é", "x y", "", "\"", "\n", string(w.Comma), strings.Repeat("z", 5000)}[:4+rng.IntN(6)]
		records := [][]string{{"a", "b", "c"}}
		for range rng.IntN(40) {
			cell := func() string { return pieces[rng.IntN(len(pieces))] + pieces[rng.IntN(len(pieces))] }
			records = append(records, []string{cell(), "b" + cell(), cell()})
		}
		w.UseCRLF = len(pieces) < 7 && rng.IntN(2) == 0
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		input := text.String()
		if rng.IntN(2) == 0 {
			input = strings.TrimRight(input, "\r\n")
		}
		r := csv.NewReader(strings.NewReader(input))
		r.Comma = w.Comma
		var want []string
		for record, err := r.Read(); err == nil; record, err = r.Read() {
			line, _ := r.FieldPos(0)
			want = append(want, fmt.Sprintf("%d: %q %q", line, record[2], record[0]))
		}
		got, err := read(input, 16<<rng.IntN(10), trial%2 == 0)
		if err != nil || !slices.Equal(got, want[1:]) {
			t.Fatalf("trial %d: read %q as %q, %v; want %q", trial, input, got, err, want[1:])
		}
	}
}

var samples = map[string]string{
	"a,c\n1,2\n\n,\n  \n3,4":             `2: "2" "1"|6: "4" "3"`,
	"a,c\r1,2\r3,4\r":                    `2: "2" "1"|3: "4" "3"`,
	"Scores, May\n\n A ;C\n1;2\n":        `4: "2" "1"`,
	"\"\",\"a\",\"c\"\r\n9,1,\"2\" \r\n": `2: "2" "1"`,
	"a,c\n5\" disk,2\n3,4\n":             `2: "2" "5\" disk"|3: "4" "3"`,
	"a,A,c\n1,9,2\n":                     `2: "2" "1"`,
	"a,c":                                ``,
	"a,c\n1,2\n3\n":                      `2: "2" "1"|f.csv:3: column "c": the row ends before this column`,
	"a,c\n1,2,3\n4\n":                    `f.csv:2: the row has 3 cells and the header has 2`,
	"a,c\n1,2\n\"3,4\n5,6\n":             `2: "2" "1"|f.csv:3: a quoted cell is never closed`,
	"a,c\n\"1\"x,2\n":                    `f.csv:2: column "a": text follows a closing quote`,
	"a,c,c\n1,2,3\n":                     `f.csv: columns 2 and 3 could both be "c"`,
	"1,2\n3,4\n":                         `f.csv: there is no column "c", and the first line holds numbers`,
	"1,2\na,c\n3,4\n":                    `f.csv: there is no column "c", and the first line holds numbers`,
	"a\x00,\x00c\x00\n":                  `f.csv: the file is not CSV in UTF-8`,
	"":                                   `f.csv: the file has no header`,
}

func outcome(text string, size int, seekable bool) string {
	rows, err := read(text, size, seekable)
	if err != nil {
		rows = append(rows, err.Error())
	}
	return strings.Join(rows, "|")
}

func TestSamples(t *testing.T) {
	for text, want := range samples {
		for _, size := range []int{1, 5, 1 << 10} {
			for _, seekable := range []bool{true, false} {
				got := outcome(text, size, seekable)
				if got != want && (!strings.Contains(want, "f.csv") || !strings.HasPrefix(got, want)) {
					t.Errorf("%q in blocks of %d: got %s, want %s", text, size, got, want)
				}
			}
		}
	}
}

func TestEndlessRowIsRefused(t *testing.T) {
	got := outcome("a,c\n1,\""+strings.Repeat("x\n", text.MaxRecord), 4<<20, true)
	if !strings.HasPrefix(got, "f.csv:2: the row is longer than the limit") {
		t.Errorf("got %.200s", got)
	}
}

// Where blocks are cut must not matter, whatever the bytes.
func FuzzBlocks(f *testing.F) {
	for text := range samples {
		f.Add(text, uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		for _, text := range []string{text, "a,b,c\n" + text} {
			if got, want := outcome(text, 1+int(size), true), outcome(text, 1<<20, true); got != want {
				t.Errorf("%q: blocks of %d give %s, one block %s", text, 1+int(size), got, want)
			}
		}
	})
}
