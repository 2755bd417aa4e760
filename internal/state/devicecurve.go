package state

import (
	"cmp"
	"context"
	"sort"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
)

// A suppliedCurve is one that a device has ordered.
type suppliedCurve struct {
	cuts  List[Cut]
	pairs PairCounter
}

// CurveOf returns the curve of rows that a device has ordered as one group. It cannot walk every score.
func CurveOf(o *Ordered, means Means) (*Curve, error) {
	all := make([]Summary, 1)
	if err := o.Classes.Groups.Read(all, 0); err != nil {
		return nil, err
	}
	means.Threads = min(means.Threads, 1+o.Classes.Cuts.Len/rowsPerThread)
	supplied := &suppliedCurve{o.Classes.Cuts, all[0].Counter(o.Counted)}
	return &Curve{Total: all[0].Mass, Rows: int64(all[0].RowsEnd), means: means, supplied: supplied}, nil
}

// cutBytes is the size of a Cut.
const cutBytes = 56

// walkSupplied makes the blocks that the CPU would, so that formulas round alike.
func (c *Curve) walkSupplied(ctx context.Context, visit func(worker int, cuts []Cut)) error {
	list := c.supplied.cuts
	buffer := make([]Cut, min(list.Len, int(min(max(c.means.work()/cutBytes, cutBlock), 1<<20))))
	for from := 0; from < list.Len; {
		cuts := buffer[:min(len(buffer), list.Len-from)]
		if err := list.Read(cuts, from); err != nil {
			return err
		}
		var blocks [][]Cut
		for last := from+len(cuts) == list.Len; len(cuts) >= cutBlock || last && len(cuts) > 0; {
			n := min(len(cuts), cutBlock)
			if c.Rows > fewScores {
				n = sort.Search(n, func(i int) bool { return rangeOf(cuts[i].Score) != rangeOf(cuts[0].Score) })
			}
			blocks = append(blocks, cuts[:n])
			cuts = cuts[n:]
			from += n
		}
		err := parallel.For(ctx, c.Threads(), len(blocks), func(worker, i int) error {
			visit(worker, blocks[i])
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func rangeOf(score float64) uint32 { return kernel.Key(float32(score)) >> 16 }

// Upload gives use the rows as a table on a device, unless there are none.
func (s *Scores) Upload(ctx context.Context, means Means, d Device, use func(DeviceTable) error) error {
	s.flush(&Work{Store: means.Store})
	rows := 0
	layout := Layout{SmallLabels: true, NarrowScores: true}
	for _, run := range s.runs {
		rows += run.n
		layout.NarrowScores = layout.NarrowScores && !run.isWide
		layout.Weighted = layout.Weighted || run.weighted
	}
	fill := func(t DeviceTable) error { return s.stage(NewStage(t, layout)) }
	return Upload(ctx, d, rows, layout, fill, use)
}

func (s *Scores) stage(out *Stage) error {
	var c cutter
	for _, run := range s.runs {
		for i, listed := range run.dir {
			one := c.load(run.slice(run.dir.bounds(i)))
			out.Add(nil, listed.cell&1, c.widen(one, listed.cell>>1), one.weight, 0)
		}
	}
	err := out.Close()
	return cmp.Or(c.err, err)
}
