package scores

import (
	"cmp"
	"context"
	"sort"

	"github.com/assay-eval/assay/internal/device"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/state"
)

// A suppliedCurve is one that a device has ordered.
type suppliedCurve struct {
	cuts  device.List[state.Cut]
	pairs state.PairCounter
}

// CurveOf returns the curve of rows that a device has ordered as one group. It cannot walk every score.
func CurveOf(o *device.Ordered, resources state.Resources) (*Curve, error) {
	all := make([]device.Summary, 1)
	if err := o.Classes.Groups.Read(all, 0); err != nil {
		return nil, err
	}
	resources.Threads = min(resources.Threads, 1+o.Classes.Cuts.Len/state.RowsPerThread)
	supplied := &suppliedCurve{o.Classes.Cuts, all[0].Counter(o.Counted)}
	return &Curve{Total: all[0].Mass, Rows: int64(all[0].RowsEnd), resources: resources, supplied: supplied}, nil
}

// cutBytes is the size of a Cut.
const cutBytes = 56

// walkSupplied makes the blocks that the CPU would, so that formulas round alike.
func (c *Curve) walkSupplied(ctx context.Context, visit func(worker int, cuts []state.Cut)) error {
	list := c.supplied.cuts
	buffer := make([]state.Cut, min(list.Len, int(min(max(c.resources.Room()/cutBytes, CutBlock), 1<<20))))
	for from := 0; from < list.Len; {
		cuts := buffer[:min(len(buffer), list.Len-from)]
		if err := list.Read(cuts, from); err != nil {
			return err
		}
		var blocks [][]state.Cut
		for last := from+len(cuts) == list.Len; len(cuts) >= CutBlock || last && len(cuts) > 0; {
			n := min(len(cuts), CutBlock)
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
func (s *Scores) Upload(ctx context.Context, resources state.Resources, d device.Device, use func(device.Table) error) error {
	s.makeRun(&state.Work{Store: resources.Store})
	rows := 0
	layout := device.Layout{SmallLabels: true, NarrowScores: true}
	for _, run := range s.runs {
		rows += run.n
		layout.NarrowScores = layout.NarrowScores && !run.isWide
		layout.Weighted = layout.Weighted || run.weighted
	}
	fill := func(t device.Table) error { return s.stage(device.NewStage(t, layout)) }
	return device.Upload(ctx, d, rows, layout, fill, use)
}

func (s *Scores) stage(out *device.Stage) error {
	var c Cutter
	for _, run := range s.runs {
		for i, listed := range run.dir {
			one := c.load(run.slice(run.dir.Bounds(i)))
			out.Add(nil, listed.Cell&1, c.widen(one, listed.Cell>>1), one.weight, 0)
		}
	}
	err := out.Close()
	return cmp.Or(c.err, err)
}
