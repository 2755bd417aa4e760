package groups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/device"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
)

// WalkOrdered visits every group that a device has ordered, from many workers at once.
// depth is that of the query. The groups have no ID and no Parts.
func WalkOrdered(ctx context.Context, o *device.Ordered, resources state.Resources, depth int, visit func(worker int, group *Group)) error {
	groups := max(o.Classes.Groups.Len, o.Grades.Groups.Len)
	readers := make([]*deviceGroup, resources.Threads)
	return parallel.For(ctx, len(readers), (groups+readAhead-1)/readAhead, func(worker, span int) error {
		if readers[worker] == nil {
			readers[worker] = newDeviceGroup(o, depth)
		}
		d := readers[worker]
		for i := span * readAhead; i < min((span+1)*readAhead, groups); i++ {
			d.classes.seek(i)
			d.grades.seek(i)
			rows := int64(d.grades.own.TopEnd - d.grades.before.TopEnd)
			if rows*groupRowBytes > resources.Room() {
				return fmt.Errorf("the top of one group has %d rows, which is too many for the memory cap", rows)
			}
			if d.err() == nil {
				visit(worker, d.group())
			}
		}
		return d.err()
	})
}

// A tallyReader is at one group of a tally.
type tallyReader struct {
	groups      listCursor[device.Summary]
	cuts        listCursor[state.Cut]
	before, own device.Summary
}

func (t *tallyReader) seek(i int) {
	switch {
	case t.groups.Len == 0:
	case i == 0:
		t.before = device.Summary{}
		t.own = t.groups.get(0, 1)[0]
	default:
		both := t.groups.get(i-1, i+1)
		t.before, t.own = both[0], both[1]
	}
}

func (t *tallyReader) blocks(yield func([]state.Cut) bool) {
	end := int(t.own.CutsEnd)
	for from := int(t.before.CutsEnd); from < end; from += scores.CutBlock {
		if !yield(t.cuts.get(from, min(from+scores.CutBlock, end))) {
			return
		}
	}
}

// A deviceGroup supplies the primitives of one group after another, from the lists of a device.
type deviceGroup struct {
	counted         bool
	classes, grades tallyReader
	ranked          listCursor[device.Ranked]

	outline outline
	front   Group // what formulas get
	head    Group // holds the top, and puts its ties in order
}

func newDeviceGroup(o *device.Ordered, depth int) *deviceGroup {
	d := &deviceGroup{counted: o.Counted}
	d.classes.groups.List, d.classes.cuts.List = o.Classes.Groups, o.Classes.Cuts
	d.grades.groups.List, d.grades.cuts.List, d.ranked.List = o.Grades.Groups, o.Grades.Cuts, o.Top
	d.front.external, d.head.depth = &d.outline, depth
	return d
}

func (d *deviceGroup) err() error {
	return cmp.Or(d.classes.groups.err, d.classes.cuts.err, d.grades.groups.err, d.grades.cuts.err, d.ranked.err)
}

func (d *deviceGroup) group() *Group {
	rows := int(max(d.classes.own.RowsEnd-d.classes.before.RowsEnd, d.grades.own.RowsEnd-d.grades.before.RowsEnd))
	d.outline = outline{supplier: d, rows: rows, judged: rows, meanWeight: d.grades.own.Mass.Neg / float64(rows)}
	d.front.known, d.head.known = 0, 0
	return &d.front
}

// mass is NaN where it overflows, as a compensated sum is.
func (d *deviceGroup) mass() state.Mass {
	m := d.classes.own.Mass
	return state.Mass{Pos: m.Pos + 0*m.Pos, Neg: m.Neg + 0*m.Neg}
}

func (d *deviceGroup) pairs() state.Pairs {
	counter := d.classes.own.Counter(d.counted)
	return counter.Pairs()
}

func (d *deviceGroup) cuts(visit func([]state.Cut)) {
	for cuts := range d.classes.blocks {
		visit(cuts)
	}
}

func (d *deviceGroup) relevant(least float64) (n int) {
	for grades := range d.grades.blocks {
		for i := range grades {
			if grades[i].Score < least {
				return n
			}
			n += int(grades[i].At.Pos)
		}
	}
	return n
}

func (d *deviceGroup) top(ties Ties) Ranking {
	if ties == byLabel {
		return Ranking{labels: d.ideal()}
	}
	return d.rankedHead().Top(ties)
}

func (d *deviceGroup) tiesMatter(k int) bool { return d.rankedHead().TiesMatter(k) }

func (d *deviceGroup) rankedHead() *Group {
	g := &d.head
	if !g.needs(knownTop) {
		return g
	}
	rows := d.ranked.get(int(d.grades.before.TopEnd), int(d.grades.own.TopEnd))
	g.top, g.tierEnds = column.Resize(g.top, len(rows)), column.Resize(g.tierEnds, len(rows))
	for i, end := len(rows)-1, len(rows); i >= 0; i-- {
		if rows[i].Score != rows[end-1].Score {
			end = i + 1
		}
		g.top[i], g.tierEnds[i] = rows[i].Label, end
	}
	g.findTies()
	return g
}

func (d *deviceGroup) ideal() []float64 {
	g := &d.head
	if !g.needs(knownIdeal) {
		return g.ideal
	}
	g.ideal = g.ideal[:0]
	for grades := range d.grades.blocks {
		for i := range grades {
			for range min(int(grades[i].At.Pos), g.depth-len(g.ideal)) {
				g.ideal = append(g.ideal, grades[i].Score)
			}
		}
		if len(g.ideal) == g.depth {
			break
		}
	}
	return g.ideal
}

// Upload gives use the rows, with one score column, as a table on a device, unless there are none.
func (g *Groups) Upload(ctx context.Context, resources state.Resources, d device.Device, score int, use func(device.Table) error) error {
	rows := 0
	layout := device.Layout{SmallLabels: true, NarrowScores: true, Grouped: true}
	for _, run := range g.runs {
		if run.columns[marksColumn].Kind != column.None {
			return errors.New("it lacks judgements and document ids (--qrels, --doc)")
		}
		rows += run.rows()
		layout.SmallLabels = layout.SmallLabels && run.columns[labelColumn].Kind == column.Uint8
		layout.NarrowScores = layout.NarrowScores && run.columns[firstScoreColumn+score].Kind == column.Float32
		layout.Weighted = layout.Weighted || run.columns[weightColumn].Kind != column.None
	}
	fill := func(t device.Table) error { return g.stage(ctx, resources, t, layout, score) }
	return device.Upload(ctx, d, rows, layout, fill, use)
}

// stage numbers the groups, since ids may be text.
func (g *Groups) stage(ctx context.Context, resources state.Resources, t device.Table, layout device.Layout, score int) error {
	stages := make([]*device.Stage, resources.Threads)
	for i := range stages {
		stages[i] = device.NewStage(t, layout)
	}
	var numbered atomic.Uint32
	add := func(worker, _ int, group *Group) {
		id := numbered.Add(1)
		group.Parts(func(part *Group) { stages[worker].Add(part.Label, 0, part.Score, part.Weight, id) })
	}
	err := g.Walk(ctx, resources, Visit{First: score, Depth: make([]int, score+1), Group: add})
	for _, stage := range stages {
		closeErr := stage.Close()
		err = cmp.Or(err, closeErr)
	}
	return err
}

// A listCursor holds a part of a list. It keeps its first error, and then gives zeros.
type listCursor[T any] struct {
	device.List[T]
	from  int
	items []T
	err   error
}

// readAhead items repay a transfer.
const readAhead = 1 << 12

// get returns items [from, to), which last until the next get.
func (w *listCursor[T]) get(from, to int) []T {
	if from < w.from || to > w.from+len(w.items) {
		w.from, w.items = from, column.Zeroed(w.items, max(to, min(from+readAhead, w.Len))-from)
		if w.err == nil {
			w.err = w.Read(w.items, from)
		}
	}
	return w.items[from-w.from : to-w.from]
}
