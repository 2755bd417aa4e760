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
	mostSampled = 2_000_000
	// surveyed of those choose the values and the cuts.
	surveyed = 1 << 16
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
		if err := out.addPeriod(ctx, rows.inOrder(), s.firstHeld); err != nil {
			return out, err
		}
	}
	if err := out.chooseFacets(ctx, s.periods[0].columns, s.asText); err != nil {
		return out, err
	}
	return out, out.each(ctx, func(at piece, s *column.Scratch) error {
		for _, f := range out.facets {
			f.Code(at.first, column.Unwrap(at.Columns[f.Place]), s)
		}
		return nil
	})
}

// blocksToSample keeps the sample within the share of the cap that reading back has.
func (s *search) blocksToSample() int {
	rows := max(s.report.Rows, 1) * int64(len(s.periods))
	wanted := min(blocks.Count/2, max(blocks.Count*mostSampled/rows, 1))
	bytesInRow := int64(17 + 3*len(s.periods[0].columns))
	fitting := s.periods[0].store.Work(1) / bytesInRow
	if fitting >= rows*wanted/blocks.Count {
		return int(wanted)
	}
	s.notice("under this memory cap --find chooses its candidates on %d rows, and may miss small segments; raise --memory", fitting)
	return int(max(blocks.Count*fitting/rows, 1))
}

func (m *sample) addPeriod(ctx context.Context, all lot, firstHeld int) error {
	own := lot{all.pool, make([]*park.Batch, len(all.batches))}
	m.lots = append(m.lots, own)
	err := all.each(ctx, m.threads, func(i int, b assay.Batch, s *column.Scratch) (err error) {
		rows := column.Take[uint32](s, b.Len()+1)
		n := 0
		for row, block := range blocksIn(b) { // with no branch on the block, for speed
			rows[n] = uint32(row)
			if b.Keep == nil || b.Keep[row] {
				n += kernel.Bit(int(block) < firstHeld)
			}
		}
		b.Keep = nil
		own.batches[i], err = park.New(all.pool, park.Picked(b, rows[:n], s), n, s)
		return err
	})
	if err != nil {
		return err
	}
	var firsts []int
	for _, p := range own.batches {
		firsts = append(firsts, m.len)
		m.len += p.Len
	}
	m.firsts = append(m.firsts, firsts)
	return nil
}

func (m *sample) free() {
	for _, l := range m.lots {
		for _, p := range l.batches {
			if p != nil {
				p.Free()
			}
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
