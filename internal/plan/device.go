package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/device"
	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// lacks returns why the device cannot serve a spec, or "".
func (p *Plan) lacks(spec *metric.Spec) string {
	if p.KeepRows {
		return "it lacks intervals"
	}
	switch f := spec.Read.(type) {
	case metric.OverPairs, metric.SumOverCuts, metric.MaxOverCuts:
		return ""
	case metric.OverGroups:
		_, custom := metric.Lookup(spec.Def.Name) // A custom formula may read a group's slices.
		ranks := f.Streams && f.Depth > 0 && custom == nil
		switch {
		case f.Whole || f.Score.Of != nil || spec.Label == metric.Clicks || !f.ClassesOnly && !ranks:
		case f.DocumentOrder:
			return "it lacks ties=doc"
		case p.AdjacentGroups:
			return "it lacks --adjacent-groups"
		default:
			return ""
		}
	}
	return "it has only the exact metrics of order, such as auc, ap, gauc and ndcg"
}

// place decides which states the device reads. It serves all of a state's readers or none.
func (p *Plan) place() error {
	if p.Device == nil {
		return nil
	}
	absent := p.Device.Ready()
	for _, n := range p.nodes {
		n.offDevice = absent
		for i := 0; i < len(n.readers) && n.offDevice == nil; i++ {
			why := p.lacks(p.specOf(n.readers[i]))
			if why != "" && p.DeviceOnly {
				return p.refuseDevice(n.readers[i:i+1], errors.New(why))
			} else if why != "" {
				n.offDevice = errors.New(why)
			}
		}
	}
	if p.DeviceOnly {
		return DeviceError(absent)
	}
	return nil
}

// DeviceError words the reason why a device that was insisted on cannot be used at all. It keeps nil.
func DeviceError(why error) error {
	if why == nil {
		return nil
	}
	return fmt.Errorf("the GPU cannot be used: %w; use --device auto or cpu", why)
}

func (p *Plan) specOf(r reader) *metric.Spec { return p.Specs[r.result/len(p.Models)] }

func (p *Plan) refuseDevice(readers []reader, why error) error {
	return fmt.Errorf("the GPU cannot compute %s: %w; use --device auto or cpu", p.specOf(readers[0]).Text, why)
}

// fallBack notes that the CPU reads a state in the device's place, or says why it may not.
func (p *Plan) fallBack(n *node, why error, part *Part) error {
	if p.DeviceOnly {
		return p.refuseDevice(n.readers, why)
	}
	if part.fallbacks == nil {
		part.fallbacks = make([]string, len(p.Specs))
	}
	for _, r := range n.readers {
		part.fallbacks[r.result/len(p.Models)] = why.Error()
	}
	return nil
}

// Fallbacks returns a notice for each reason that kept specs off the device.
func (p *Plan) Fallbacks(parts []Part) (notices []string) {
	var reasons []string
	specs := map[string][]string{}
	for i, spec := range p.Specs {
		at := slices.IndexFunc(parts, func(part Part) bool { return part.fallbacks != nil && part.fallbacks[i] != "" })
		if at >= 0 {
			why := parts[at].fallbacks[i]
			specs[why] = append(specs[why], spec.Text)
			if len(specs[why]) == 1 {
				reasons = append(reasons, why)
			}
		}
	}
	for _, why := range reasons {
		notices = append(notices, fmt.Sprintf("%s ran on the CPU and not the GPU: %s", strings.Join(specs[why], ", "), why))
	}
	return notices
}

// tryDevice reports whether the device has given a state's values.
func (p *Plan) tryDevice(ctx context.Context, n *node, st state.State, resources state.Resources, part *Part) (done bool, err error) {
	why := n.offDevice
	switch st := st.(type) {
	case *scores.Scores:
		if why == nil {
			why = st.Upload(ctx, resources, p.Device, func(t device.Table) error {
				done = true
				return n.readDeviceCurve(ctx, t, device.Uploaded, resources, part.Values)
			})
		}
	case *groups.Groups:
		for score := 0; score < len(n.columns) && why == nil; score++ {
			why = st.Upload(ctx, resources, p.Device, score, func(t device.Table) error {
				done = true
				return n.readDeviceGroups(ctx, t, device.Uploaded, score, resources, part.Values)
			})
		}
	}
	if why == nil || ctx.Err() != nil {
		return done, ctx.Err()
	}
	return false, p.fallBack(n, why, part)
}

func (n *node) readDeviceCurve(ctx context.Context, t device.Table, q device.Query, resources state.Resources, values []metric.Value) error {
	q.Classes = true
	ordered, err := t.Order(q)
	if err != nil {
		return err
	}
	curve, err := scores.CurveOf(ordered, resources)
	if err != nil {
		return err
	}
	return n.readCurve(ctx, curve, values)
}

// readDeviceGroups gives the values of one score column's readers.
func (n *node) readDeviceGroups(ctx context.Context, t device.Table, q device.Query, score int, resources state.Resources, values []metric.Value) error {
	f := n.newFolder()
	if len(f.byColumn[score]) == 0 {
		return nil
	}
	for _, i := range f.byColumn[score] {
		q.Classes = q.Classes || f.formulas[i].ClassesOnly
		q.Depth = max(q.Depth, f.formulas[i].Depth)
	}
	ordered, err := t.Order(q)
	if err != nil {
		return err
	}
	totals := make([][]exact.Sum, resources.Threads)
	err = groups.WalkOrdered(ctx, ordered, resources, q.Depth, func(worker int, group *groups.Group) { f.fold(score, group, f.workerTotals(totals, worker)) })
	all := f.merged(totals)
	for _, i := range f.byColumn[score] {
		values[n.readers[i].slot] = n.readers[i].groupValue(f.of(i, all))
	}
	return err
}
