package state

import "github.com/assay-eval/assay/internal/spill"

// Resources is what reading a state may use.
type Resources struct {
	Threads int
	Store   *spill.Store
	// Sharing is how many workers share the budget, if more than Threads do.
	Sharing int
}

func (m Resources) Room() int64 { return m.Store.Work(max(m.Threads, m.Sharing)) }

// OfOneWorker is the means of one of m's workers.
func (m Resources) OfOneWorker() Resources { return Resources{1, m.Store, max(m.Threads, m.Sharing)} }

// RowsPerThread is the least work that repays starting a goroutine.
const RowsPerThread = 1 << 14
