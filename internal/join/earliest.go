package join

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay/internal/suggest"
)

// Cells are matched in no order. What is said of them is chosen by the order of the input, and so is always the same.

// earliest is the finding that comes first. Many goroutines may offer one.
type earliest[T any] struct {
	mu    sync.Mutex
	found bool
	place uint64
	value T
}

// offer makes its value only if that is the earliest so far.
func (e *earliest[T]) offer(place uint64, value func() T) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.found || place < e.place {
		e.found = true
		e.place = place
		e.value = value()
	}
}

// A roster counts ids, and keeps as many of the first as a message shows. Many goroutines may add to it.
type roster struct {
	mu    sync.Mutex
	count int
	first []placedID
}

type placedID struct {
	place uint64
	id    string
}

func (r *roster) add(place uint64, id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count++
	at, _ := slices.BinarySearchFunc(r.first, place, func(p placedID, place uint64) int { return cmp.Compare(p.place, place) })
	if at < suggest.MostListed {
		r.first = slices.Insert(r.first, at, placedID{place, strings.Clone(id)})
		r.first = r.first[:min(len(r.first), suggest.MostListed)]
	}
}

func (r *roster) list() string {
	var ids []string
	for _, p := range r.first {
		ids = append(ids, p.id)
	}
	return suggest.ListOf(r.count, ids)
}
