package plan

import (
	"fmt"
	"unsafe"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/totals"
)

// About the most memory that a slice takes: for its name, for each state, and for each result until it is written.
const (
	sliceBytes       = 150
	sliceStateBytes  = 150
	sliceResultBytes = 850
)

// slicesRoom is the least that slices may take under any cap.
const slicesRoom = 32 << 20

func (p *Plan) bytesOfSlice() int64 {
	return int64(sliceBytes + sliceStateBytes*len(p.Nodes) + sliceResultBytes*p.Results)
}

// MaxSlices returns how many slices there may be. A report does not spill, so half of the cap must hold it.
func (p *Plan) MaxSlices() int {
	return int(min(max(p.Store.Limit()/2, slicesRoom)/p.bytesOfSlice(), slicing.MaxSlices))
}

// TooManySlices words the refusal of more than MaxSlices.
func (p *Plan) TooManySlices() error {
	const cure = "slice by a coarser column, or by buckets"
	if p.MaxSlices() == slicing.MaxSlices {
		return fmt.Errorf("slicing gives more than the limit of %d values; %s", slicing.MaxSlices, cure)
	}
	return fmt.Errorf("slicing gives more than the %d values whose results fit in the memory cap; give --memory %dMiB for each 100,000 slices, or %s",
		p.MaxSlices(), 2*100_000*p.bytesOfSlice()>>20+1, cure)
}

// NewIndex returns one for the plan's slices.
func (p *Plan) NewIndex() *slicing.Index { return slicing.NewIndex(p.By, p.MaxSlices()) }

// BoundedBytes returns about the most memory that a node's state takes, or 0 if that grows with the rows.
func (n *Node) BoundedBytes() int64 {
	if n.OnlyTotals() && n.Parts > 0 {
		return int64(unsafe.Sizeof(blocks.Table{})) * int64(1+len(n.terms))
	}
	return n.plainBytes() * int64(max(n.Parts, 1))
}

func (n *Node) plainBytes() int64 {
	const overhead, sum = 512, 16
	classes := int64(max(n.Scores.Len, 2))
	switch n.Kind {
	case SumsState:
		return overhead + sum*int64(len(n.terms))
	case HistogramState:
		return overhead + 3*sum*int64(n.binning.Bins)
	case ConfusionState:
		return overhead + sum*classes*(4+classes*int64(kernel.Bit(n.Matrix)))
	case PredictedClassesState:
		return 16 * overhead // for a few dozen classes
	}
	return 0
}

// NewSlicedSums returns what keeps a node's totals for all slices, or nil if its slices need their rows.
func (n *Node) NewSlicedSums() *totals.SlicedSums {
	if !n.OnlyTotals() || n.Parts > 0 {
		return nil
	}
	return totals.NewSlicedSums(n.Scores.Columns(), n.terms)
}

// ScoresRead returns which of its input's score columns a node's state reads.
func (n *Node) ScoresRead() []int {
	switch n.Kind {
	case GroupsState:
		return Span{Len: len(n.KeptColumns())}.Columns()
	case ScoresState:
		return []int{n.Scores.From}
	}
	return n.Scores.Columns()
}
