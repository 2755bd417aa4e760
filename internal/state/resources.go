package state

import "github.com/assay-eval/assay/internal/spill"

// Means is what reading a state may use.
type Means struct {
	Threads int
	Store   *spill.Store
	// Sharing is how many workers share the budget, if more than Threads do.
	Sharing int
}

func (m Means) work() int64 { return m.Store.Work(max(m.Threads, m.Sharing)) }

// alone is the means of one of m's workers.
func (m Means) alone() Means { return Means{1, m.Store, max(m.Threads, m.Sharing)} }

// rowsPerThread is the least work that repays starting a goroutine.
const rowsPerThread = 1 << 14
