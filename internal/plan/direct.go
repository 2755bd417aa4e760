package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/device"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// ReportDirect reports on a chunk from the device, without filling any state. It returns nil
// unless the rows plainly pass every check and need no change: a Worker deals with all others,
// and words the errors.
func (p *Plan) ReportDirect(ctx context.Context, c *Chunk, threads int) (*Part, error) {
	if !p.isDirect(c) {
		return nil, nil
	}
	part, err := p.reportDirect(ctx, c, p.means(threads))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && p.DeviceOnly:
		return nil, p.refuseDevice(p.nodes[0].readers, err)
	case err != nil:
		return nil, nil // Reading the states meets it again, and gives the notice.
	}
	return part, nil
}

func (p *Plan) isDirect(c *Chunk) bool {
	const roles = 1<<Group | 1<<Weight
	for i, col := range c.Columns {
		kind := col.ElementKind()
		if col.Missing != nil || kind == column.String || i == Group && kind >= column.Float32 || i < FirstBy && roles>>i&1 == 0 && kind != column.None {
			return false
		}
	}
	return p.Device != nil && c.Len > 0 && c.Keep == nil && p.Where == nil && p.By == nil && p.LabelColumns == 1 &&
		p.labelsAs == asNumbers && p.IgnoreLabel == "" && p.NegativeRate == 0 && !p.rescales() && p.combinations == nil &&
		!slices.ContainsFunc(p.nodes, func(n *node) bool { return n.offDevice != nil || n.view != unsigned })
}

// The places of the label and the first score in a chunk that is direct.
const (
	directLabel = FirstBy + iota
	directScore
)

func (p *Plan) reportDirect(ctx context.Context, c *Chunk, resources state.Resources) (_ *Part, err error) {
	t, err := p.Device.Open(ctx, c.Len, c.Columns)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, t.Close()) }()
	if err := t.Append(c.Columns); err != nil {
		return nil, err
	}
	if ok, err := p.passesDirect(t, c); !ok {
		return nil, err
	}
	values := slices.Repeat([]metric.Value{metric.Undefined(overflow)}, p.results)
	for _, n := range p.nodes {
		if n.kind == ScoresState {
			const absent = Shows
			err = n.readDeviceCurve(ctx, t, device.Query{
				Label:  directLabel,
				Score:  directScore + n.scores.from,
				Weight: Weight,
				Group:  absent,
			}, resources, values)
		}
		for i := 0; i < len(n.columns) && err == nil; i++ {
			err = n.readDeviceGroups(ctx, t, device.Query{
				Label:  directLabel,
				Score:  directScore + n.columns[i].scores.from,
				Weight: Weight,
				Group:  Group,
			}, i, resources, values)
		}
		if err != nil {
			return nil, err
		}
	}
	for i := range values {
		settle(&values[i])
	}
	return &Part{Rows: int64(c.Len), Values: values}, nil
}

func (p *Plan) passesDirect(t device.Table, c *Chunk) (bool, error) {
	rules := slices.Concat(make([][]rule, FirstBy), [][]rule{p.labelRules}, p.scoreRules)
	rules[Weight] = []rule{weightRule}
	for i, col := range c.Columns {
		if i == Group || col.Kind == column.None {
			continue
		}
		b, err := t.Bounds(i)
		rounded := col.ElementKind() < column.Float32 && max(-b.Lo, b.Hi) >= 1<<53
		if err != nil || b.NaN || rounded || slices.ContainsFunc(rules[i], func(r rule) bool { return !r.allows(extent{b.Lo, b.Hi, b.Fractions}, false) }) {
			return false, err
		}
	}
	return true, nil
}
