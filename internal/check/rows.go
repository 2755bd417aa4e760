package check

import (
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/state"
)

// ChunkLen is the most rows to check and fill at once; their copies stay in cache.
const ChunkLen = 1 << 16

// The places of a Table's columns. Those to slice by follow, then the labels, and then the scores.
const (
	Group = iota
	Weight
	Shows
	Judgements
	DocOrder
	Event
	Upper
	Popularity
	Item
	Run
	Key
	Time  // once checked, each row's step
	Block // which is set as the rows are filled
	FirstBy
)

// A Table is columns in fixed places. Those that are present have Len rows.
type Table struct {
	Len     int
	Columns []column.Column
	Slices  [][]uint32 // once checked, each row's code under each slicing
}

// Labels returns the columns of labels.
func (t *Table) Labels(p *plan.Plan) []column.Column {
	return t.Columns[FirstBy+len(p.ByColumns):][:p.LabelColumns]
}

// Scores returns those of scores.
func (t *Table) Scores(p *plan.Plan) []column.Column {
	return t.Columns[FirstBy+len(p.ByColumns)+p.LabelColumns:]
}

// Pick sets t to some rows of from, which may be t.
func (t *Table) Pick(from *Table, rows []uint32, s *column.Scratch) {
	columns := t.Columns[:0]
	for _, c := range from.Columns {
		columns = append(columns, s.Pick(c, rows))
	}
	t.Len = len(rows)
	t.Columns = columns
	t.Slices = state.PickSlices(t.Slices[:0], from.Slices, rows, s)
}

// Clear empties t, and drops its references.
func (t *Table) Clear() {
	clear(t.Columns)
	*t = Table{Columns: t.Columns[:0], Slices: t.Slices[:0]}
}

// A Chunk is rows as the caller has them.
type Chunk struct {
	Table
	Keep  []bool // if not nil, marks the rows to evaluate
	Where Table  // the filter's columns
}

// Step returns how many of the chunk's rows to check and fill at once. Long group ids make it fewer, since each row gets a copy.
func (c *Chunk) Step() int {
	const idBytes = 8 << 20
	if c.Len <= idBytes/groupid.MaxBytes {
		return ChunkLen
	}
	return min(idBytes/min(max(c.Columns[Group].Longest(), 1), groupid.MaxBytes), ChunkLen)
}

// SetSlice sets t to rows [from, to) of another table, which has no codes of slices.
func (t *Table) SetSlice(of *Table, from, to int) {
	*t = Table{Len: to - from, Columns: t.Columns[:0], Slices: t.Slices[:0]}
	for _, c := range of.Columns {
		t.Columns = append(t.Columns, c.Slice(from, to))
	}
}

// Clear empties the chunk, and drops its references.
func (c *Chunk) Clear() {
	c.Table.Clear()
	c.Where.Clear()
	c.Keep = nil
}

// Rows is a chunk that has passed. Labels are Uint8 or Float64, and scores Float32 or Float64.
type Rows struct {
	Table
	GivenLen int               // before any row was dropped
	Offsets  []uint32          // of each row among those given; nil if none was dropped
	Bounds   []plan.ValueRange // of each score column
	Steps    clock.Span        // of the clock
	IDs      groupid.IDs       // of the groups, if they have been read
	Index    *slicing.Index    // that the codes of slices come from
	Seals    bool              // a group that lies within them is complete
	MinusOne bool              // the negative class is written as -1
}

// Retrieved returns the rows that have a score, given that the table has judgements.
func (t *Table) Retrieved(s *column.Scratch) []uint32 {
	rows := column.Take[uint32](s, t.Len)[:0]
	for i, judgement := range t.Columns[Judgements].Bytes() {
		if judgement != state.Unretrieved {
			rows = append(rows, uint32(i))
		}
	}
	return rows
}

// Has reports whether the column at some place is present.
func (t *Table) Has(place int) bool { return t.Columns[place].Kind != column.None }
