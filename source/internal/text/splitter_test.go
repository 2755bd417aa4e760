package text

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/table/tabletest"
)

func TestLinesSurviveAnyCut(t *testing.T) {
	defer func(size int) { BlockSize = size }(BlockSize)
	const lines = "a 1\n\nlonger-than-a-block 2\nc 3"
	for size := 1; size <= len(lines); size++ {
		BlockSize = size
		in := Input{Stream: strings.NewReader(lines), File: strings.NewReader(lines), Size: int64(len(lines))}
		r := &Splitter{Request: tabletest.Request(), Input: in}
		r.Parse = r.ByLine(1, func(line string, _ int64, cells []Cell) (bool, error) {
			first, _ := Field(line)
			cells[0] = Cell{Text: first, Present: true}
			return true, nil
		}, nil)
		tabletest.Check(t, tabletest.Read(r, r.Start(NoHeader)), "1: a | 3: longer-than-a-block | 4: c")
	}
}
