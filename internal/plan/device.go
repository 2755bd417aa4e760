package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/metric"
)

// whyNotDevice returns why the device cannot serve a spec, or "".
func (p *Plan) whyNotDevice(spec *metric.Spec) string {
	const notOfOrder = "it has only the exact metrics of order, such as auc, ap, gauc and ndcg"
	if p.KeepRows || p.Blocks {
		return "it lacks intervals"
	}
	if spec.Pooled {
		return "it lacks average=micro"
	}
	switch f := spec.Read.(type) {
	case metric.OverPairs, metric.SumOverCuts, metric.MaxOverCuts:
		return ""
	case metric.OverGroups:
		switch {
		case !readsOnlyOrder(spec, f):
			return notOfOrder
		case f.DocumentOrder:
			return "it lacks ties=doc"
		case p.AdjacentGroups && p.DeviceOnly:
			return "it lacks --adjacent-groups"
		}
		return ""
	}
	return notOfOrder
}

// readsOnlyOrder reports whether a formula can do with what a device gives of a group.
func readsOnlyOrder(spec *metric.Spec, f metric.OverGroups) bool {
	if f.Whole || f.Score.Of != nil || spec.Label == metric.Clicks || spec.Label == metric.NoLabel {
		return false
	}
	readsRanks := f.Streams && f.Depth > 0 && !inner.Of(spec).Custom // A custom formula may read a group's slices.
	return f.ClassesOnly || readsRanks
}

// assignDevice decides which states the device reads. It serves all of a state's outputs or none.
func (p *Plan) assignDevice() error {
	if p.Device == nil {
		return nil
	}
	absent := p.Device.Ready()
	for _, n := range p.Nodes {
		n.OffDevice = absent
		if absent != nil {
			continue
		}
		i := slices.IndexFunc(n.Outputs, func(out Output) bool { return p.whyNotDevice(out.Spec) != "" })
		if i < 0 {
			continue
		}
		n.OffDevice = errors.New(p.whyNotDevice(n.Outputs[i].Spec))
		if p.DeviceOnly {
			return RefuseDevice(n.Outputs[i].Spec, n.OffDevice)
		}
	}
	if p.DeviceOnly {
		return DeviceError(absent)
	}
	return nil
}

// KeepOffDevice leaves all states to the CPU, for a reason.
func (p *Plan) KeepOffDevice(why error) {
	for _, n := range p.Nodes {
		n.OffDevice = why
	}
}

// RefuseDevice words the reason why a device that was insisted on cannot serve a spec.
func RefuseDevice(spec *metric.Spec, why error) error {
	return fmt.Errorf("the GPU cannot compute %s: %w; use --device auto or cpu", spec.Text, why)
}

// DeviceError words the reason why a device that was insisted on cannot be used at all. It keeps nil.
func DeviceError(why error) error {
	if why == nil {
		return nil
	}
	return fmt.Errorf("the GPU cannot be used: %w; use --device auto or cpu", why)
}
