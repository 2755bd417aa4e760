package state

import "github.com/assay-eval/assay/internal/spill"

// Resources is what reading a state may use.
type Resources struct {
	Threads int
	Store   *spill.Store
	// Sharing is how many workers share the budget, if more than Threads do.
	Sharing int
}

// Room returns the bytes that each worker may use.
func (r Resources) Room() int64 { return r.Store.Work(max(r.Threads, r.Sharing)) }

// OfOneWorker returns the share of one of r's workers.
func (r Resources) OfOneWorker() Resources { return Resources{1, r.Store, max(r.Threads, r.Sharing)} }

// RowsPerThread is the least work that repays starting a goroutine.
const RowsPerThread = 1 << 14
