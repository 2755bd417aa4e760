package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/device"
	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// fallBack notes that the CPU reads a state in the device's place, or says why it may not.
func (r *Reporter) fallBack(n *plan.Node, why error, part *Part) error {
	if r.DeviceOnly {
		return plan.RefuseDevice(n.Outputs[0].Spec, why)
	}
	if part.fallbacks == nil {
		part.fallbacks = make([]string, len(r.Specs))
	}
	for _, out := range n.Outputs {
		part.fallbacks[out.Result/len(r.Models)] = why.Error()
	}
	return nil
}

// Fallbacks returns a notice for each reason that kept specs off the device.
func (r *Reporter) Fallbacks(parts []Part) (notices []string) {
	var reasons []string // in order
	specs := map[string][]string{}
	for i, spec := range r.Specs {
		at := slices.IndexFunc(parts, func(part Part) bool { return part.fallbacks != nil && part.fallbacks[i] != "" })
		if at < 0 {
			continue
		}
		why := parts[at].fallbacks[i]
		if specs[why] == nil {
			reasons = append(reasons, why)
		}
		specs[why] = append(specs[why], spec.Text)
	}
	for _, why := range reasons {
		notices = append(notices, fmt.Sprintf("%s ran on the CPU and not the GPU: %s", strings.Join(specs[why], ", "), why))
	}
	return notices
}

// Handing the rows of a state to a GPU takes the host longer than finishing them does.
var errOnHost = errors.New("the rows were already partitioned on the host, which finishes them sooner than it can upload them")

// tryDevice reports whether the device has given a state's values.
func (r *Reporter) tryDevice(ctx context.Context, n *plan.Node, st state.State, resources state.Resources, part *Part) (done bool, err error) {
	why := n.OffDevice
	if why == nil && !r.DeviceOnly {
		why = errOnHost
	}
	if why == nil {
		done, why = r.readOnDevice(ctx, n, st, resources, part.Values)
	}
	if why == nil || ctx.Err() != nil {
		return done, ctx.Err()
	}
	return false, r.fallBack(n, why, part)
}

// readOnDevice reports false for a state that has no rows.
func (r *Reporter) readOnDevice(ctx context.Context, n *plan.Node, st state.State, resources state.Resources, values []metric.Value) (done bool, err error) {
	switch st := st.(type) {
	case *scores.Scores:
		err = st.Upload(ctx, resources, r.Device, func(t device.Table) error {
			done = true
			return readDeviceCurve(ctx, n, t, device.Uploaded, resources, values)
		})
	case *groups.Groups:
		for score := range n.Columns {
			err = st.Upload(ctx, resources, r.Device, score, func(t device.Table) error {
				done = true
				return readDeviceGroups(ctx, n, t, device.Uploaded, score, resources, values)
			})
			if err != nil {
				break
			}
		}
	}
	return done, err
}

func readDeviceCurve(ctx context.Context, n *plan.Node, t device.Table, q device.Query, resources state.Resources, values []metric.Value) error {
	q.Classes = true
	ordered, err := t.Order(q)
	if err != nil {
		return err
	}
	curve, err := scores.CurveOf(ordered, resources)
	if err != nil {
		return err
	}
	return readCurve(ctx, n, curve, values)
}

// readDeviceGroups gives the values of the outputs that read one score column.
func readDeviceGroups(ctx context.Context, n *plan.Node, t device.Table, q device.Query, score int, resources state.Resources, values []metric.Value) error {
	f := n.Formulas
	if len(f.ByColumn[score]) == 0 {
		return nil
	}
	for _, i := range f.ByColumn[score] {
		q.Classes = q.Classes || f.All[i].ClassesOnly
		q.Depth = max(q.Depth, f.All[i].Depth)
	}
	ordered, err := t.Order(q)
	if err != nil {
		return err
	}
	byWorker := make([][]exact.Sum, resources.Threads)
	err = groups.WalkOrdered(ctx, ordered, resources, q.Depth, func(worker int, group *groups.Group) {
		f.Fold(score, group, workerTotals(f, byWorker, worker))
	})
	all := mergeTotals(f, byWorker)
	for _, i := range f.ByColumn[score] {
		values[n.Outputs[i].Slot] = groupValue(f.All[i], f.Of(i, all))
	}
	return err
}
