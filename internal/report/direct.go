package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/device"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A DirectPart is the values of all rows, with the range of the labels and then of each score column.
type DirectPart struct {
	Part
	Ranges []plan.ValueRange
}

// A DeviceFailure is one after which the CPU may do the work.
type DeviceFailure struct{ error }

// Direct reports on a chunk from the device, without filling any state. It returns nil
// unless the rows plainly pass every check and need no change: a Checker deals with all others,
// and words the errors.
func (r *Reporter) Direct(ctx context.Context, c *check.Chunk, threads int) (*DirectPart, error) {
	if !r.takesRowsAsGiven() || !isPlain(c) {
		return nil, nil
	}
	part, err := r.reportDirect(ctx, c, r.Resources(threads))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && r.DeviceOnly:
		return nil, plan.RefuseDevice(r.Nodes[0].Outputs[0].Spec, err)
	case err != nil:
		return nil, &DeviceFailure{err}
	}
	return part, nil
}

func (r *Reporter) takesRowsAsGiven() bool {
	keepsAll := r.Where == nil && r.By == nil && r.IgnoreLabel == "" && !r.AdjacentGroups
	plainLabel := r.LabelColumns == 1 && r.LabelsAs == plan.AsNumbers && r.Combinations == nil
	unchanged := r.NegativeRate == 0 && !r.Rescales()
	offDevice := slices.ContainsFunc(r.Nodes, func(n *plan.Node) bool { return n.OffDevice != nil || n.View != plan.Unsigned || n.Drifts != nil })
	return r.Device != nil && keepsAll && plainLabel && unchanged && !offDevice
}

// isPlain reports whether a chunk has only numbers, in the columns that a device reads.
func isPlain(c *check.Chunk) bool {
	for place, col := range c.Columns {
		kind := col.ElementKind()
		unread := place < check.FirstBy && place != check.Group && place != check.Weight
		floatIDs := place == check.Group && kind >= column.Float32
		if col.Missing != nil || kind.IsText() || floatIDs || unread && kind != column.None {
			return false
		}
	}
	return c.Len > 0 && c.Keep == nil
}

// The places of the label and the first score in a plain chunk.
const (
	directLabel = check.FirstBy + iota
	directScore
)

func (r *Reporter) reportDirect(ctx context.Context, c *check.Chunk, resources state.Resources) (_ *DirectPart, err error) {
	t, err := r.Device.Open(ctx, c.Len, c.Columns)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, t.Close()) }()
	if err := t.Append(c.Columns); err != nil {
		return nil, err
	}
	ranges, err := r.checkedRanges(t, c)
	if ranges == nil {
		return nil, err
	}
	values := slices.Repeat([]metric.Value{metric.Undefined(overflow)}, r.Results)
	for _, n := range r.Nodes {
		if err := readDirect(ctx, n, t, resources, values); err != nil {
			return nil, err
		}
	}
	for i := range values {
		sanitize(&values[i])
	}
	return &DirectPart{Part{Rows: int64(c.Len), Values: values}, ranges[directLabel:]}, nil
}

func readDirect(ctx context.Context, n *plan.Node, t device.Table, resources state.Resources, values []metric.Value) error {
	q := device.Query{Label: directLabel, Weight: check.Weight, Group: check.Group}
	if n.Kind == plan.ScoresState {
		q.Score = directScore + n.Scores.From
		q.Group = check.Shows // which is absent, so all rows are one group
		return readDeviceCurve(ctx, n, t, q, resources, values)
	}
	for i, c := range n.Columns {
		q.Score = directScore + c.Scores.From
		if err := readDeviceGroups(ctx, n, t, q, i, resources, values); err != nil {
			return err
		}
	}
	return nil
}

// checkedRanges returns that of each column, or nil if a value may be at fault.
func (r *Reporter) checkedRanges(t device.Table, c *check.Chunk) ([]plan.ValueRange, error) {
	ranges := make([]plan.ValueRange, len(c.Columns))
	rules := slices.Concat(make([][]plan.Rule, check.FirstBy), [][]plan.Rule{r.LabelRules}, r.ScoreRules)
	rules[check.Weight] = []plan.Rule{plan.WeightRule}
	for place, col := range c.Columns {
		if place == check.Group || col.Kind == column.None {
			continue
		}
		b, err := t.Bounds(place)
		if err != nil {
			return nil, err
		}
		rounded := col.ElementKind() < column.Float32 && max(-b.Lo, b.Hi) >= 1<<53
		ranges[place] = plan.ValueRange{Lo: b.Lo, Hi: b.Hi, Fractions: b.Fractions}
		if b.NaN || rounded || !plan.AllAllow(rules[place], ranges[place], false) {
			return nil, nil
		}
	}
	return ranges, nil
}
