package join

import (
	"encoding/binary"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/table"
)

// MaxKeys is the most columns that positives are joined on.
const MaxKeys = 16

// stamped is the keys of some rows, with their times if the join has a window.
type stamped struct {
	compoundKeys
	times      []int64
	lacking    []uint8 // 1 plus the place of a column that the row has no value in, or 0
	anyLacking bool
	body       []byte
}

// stamp reads the columns that a block is joined on.
func (p *Positives) stamp(on []assay.Column, file string, block *table.Block, s *column.Scratch) (*stamped, error) {
	rows := &stamped{lacking: column.Take[uint8](s, block.Len)}
	clear(rows.lacking)
	var keys []column.Column
	for place, named := range on[:len(p.Key)] {
		c := column.Unwrap(named)
		keys = append(keys, c)
		for i := countPresent(c); i < block.Len; i += 1 + countPresent(c.Slice(i+1, block.Len)) {
			rows.lack(i, place)
		}
	}
	rows.compoundKeys = compoundOf(keys, s)
	if p.Time == "" {
		return rows, nil
	}
	c := column.Unwrap(on[len(p.Key)])
	var bad int
	rows.times, bad = clock.Read(c, s)
	if bad >= 0 {
		return nil, refuseRow(file, block, bad, p.Time, clock.Problem(c, bad))
	}
	for i, t := range rows.times {
		if t == clock.Missing {
			rows.lack(i, len(p.Key))
		}
	}
	return rows, nil
}

func (r *stamped) lack(row, place int) {
	r.lacking[row] = uint8(1 + place)
	r.anyLacking = true
}

func (p *Positives) explainLack(lack uint8) (name, problem string) {
	role := "key"
	if int(lack) > len(p.Key) {
		role = "time"
	}
	return p.joinedOn()[lack-1], "the " + role + " is missing; fill it in, or drop such rows with --missing skip"
}

// time returns 0 if the join has no window.
func (r *stamped) time(i int) int64 {
	if r.times == nil {
		return 0
	}
	return r.times[i]
}

// timeSize is the bytes with which a record's body starts.
const timeSize = 8

// put makes a record of a row: its key's number, and as a body its time and the key's text.
func (r *stamped) put(out *exchange.Writer, i int, hash uint64, row ref) {
	r.body = binary.LittleEndian.AppendUint64(r.body[:0], uint64(r.time(i)))
	r.body = r.appendText(r.body, i)
	copy(out.Put(cellOf(hash), r.numbers[i], row, len(r.body)), r.body)
}

func timeOf(r exchange.Record) int64 { return int64(binary.LittleEndian.Uint64(r.Body)) }
