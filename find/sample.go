package find

import (
	"context"
	"slices"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/park"
	"github.com/assay-eval/assay/internal/segment"
)

const (
	// mostSampled rows choose the candidates, and never more than half of all.
	mostSampled = 1_000_000
	// surveyed of those choose the values and the cuts.
	surveyed = 1 << 15
)

// A sample is the rows that candidates are chosen on, numbered through all periods in the order of the input.
type sample struct {
	lots    []lot   // by period
	firsts  [][]int // the number of each batch's first row
	len     int
	facets  []*segment.Facet
	threads int

	reused segment.Sample // for one question after another
	other  []float32
}

func (s *search) draw(ctx context.Context) (*sample, error) {
	s.firstHeld = s.blocksToSample()
	out := &sample{threads: s.threads}
	for _, rows := range s.periods {
		if err := out.addPeriod(ctx, rows, s.firstHeld); err != nil {
			return out, err
		}
	}
	if err := out.chooseFacets(ctx, s.periods[0].columns, s.asText); err != nil {
		return out, err
	}
	err := out.each(ctx, func(at piece, s *column.Scratch) error {
		for _, f := range out.facets {
			f.Code(at.first, column.Unwrap(at.Columns[f.Place]), s)
		}
		return nil
	})
	for period, rows := range s.periods {
		out.lots[period].unread = rows.unneeded(nil) // The codes stand for them now.
	}
	return out, err
}

// blocksToSample keeps the sample within the share of the cap that reading back has.
func (s *search) blocksToSample() int {
	rows := max(s.report.Rows, 1) * int64(len(s.periods))
	wanted := min(blocks.Count/2, max(blocks.Count*mostSampled/rows, 1))
	if s.periods[0].config.Run != "" { // A query is one observation, however many rows it has.
		wanted = min(blocks.Count/2, 16*wanted)
	}
	bytesInRow := int64(17 + 3*len(s.periods[0].columns))
	fitting := s.periods[0].store.Work(1) / bytesInRow
	if fitting >= rows*wanted/blocks.Count {
		return int(wanted)
	}
	s.notice("under this memory cap --find chooses its candidates on %d rows, and may miss small segments; raise --memory", fitting)
	return int(max(blocks.Count*fitting/rows, 1))
}

func (m *sample) addPeriod(ctx context.Context, all *Rows, firstHeld int) error {
	m.lots = append(m.lots, lot{pool: all.lot.pool})
	own := &m.lots[len(m.lots)-1]
	var mu sync.Mutex
	err := all.each(ctx, nil, func(b assay.Batch, s *column.Scratch) error {
		rows := rowsBefore(firstHeld, b, s)
		b.Keep = nil
		picked, err := park.New(own.pool, park.Picked(b, rows, s), len(rows), s)
		mu.Lock()
		defer mu.Unlock()
		own.batches = append(own.batches, picked)
		return err
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(own.batches, func(a, b *park.Batch) int { return park.ComparePositions(a.Position(), b.Position()) })
	var firsts []int
	for _, p := range own.batches {
		firsts = append(firsts, m.len)
		m.len += p.Len
	}
	m.firsts = append(m.firsts, firsts)
	return nil
}

// rowsBefore returns the rows of a piece that pass its filter and lie before a block.
func rowsBefore(end int, piece assay.Batch, s *column.Scratch) []uint32 {
	rows := column.Take[uint32](s, piece.Len()+1)
	n := 0
	for row, block := range blocksIn(piece) { // with no branch on the block, for speed
		rows[n] = uint32(row)
		if piece.Keep == nil || piece.Keep[row] {
			n += kernel.Bit(int(block) < end)
		}
	}
	return rows[:n]
}

func (m *sample) free() {
	for _, l := range m.lots {
		for _, p := range l.batches {
			p.Free()
		}
	}
}

// A piece is one batch of a sample.
type piece struct {
	assay.Batch
	period, first int
}

func (m *sample) each(ctx context.Context, visit func(piece, *column.Scratch) error) error {
	for period, l := range m.lots {
		err := l.each(ctx, m.threads, func(i int, b assay.Batch, s *column.Scratch) error {
			return visit(piece{b, period, m.firsts[period][i]}, s)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *sample) chooseFacets(ctx context.Context, columns, asText []string) error {
	surveys := make([]segment.Survey, len(columns))
	locks := make([]sync.Mutex, len(columns))
	stride := m.len/surveyed + 1
	err := m.each(ctx, func(at piece, s *column.Scratch) error {
		rows := column.Take[uint32](s, at.Len())[:0]
		for row := (stride - at.first%stride) % stride; row < at.Len(); row += stride {
			rows = append(rows, uint32(row))
		}
		for k := range columns {
			locks[k].Lock()
			surveys[k].Add(column.Unwrap(at.Columns[k]), rows)
			locks[k].Unlock()
		}
		return nil
	})
	if err != nil {
		return err
	}
	facets := make([][]*segment.Facet, len(columns))
	err = parallel.For(ctx, m.threads, len(columns), func(_, k int) error {
		facets[k] = surveys[k].Facets(columns[k], k, m.len, slices.Contains(asText, columns[k]))
		return nil
	})
	m.facets = slices.Concat(facets...)
	return err
}
