package spill

import "sync"

// Shared is embedded, under an unexported name, in the public type of a cap. It makes that cap's one Store when it is first needed.
type Shared struct {
	once  sync.Once
	store *Store
}

func (s *Shared) shared() *Shared { return s }

// Of returns the Store of a cap that has the given limit and folder.
func Of(owner interface{ shared() *Shared }, limit int64, dir string) *Store {
	s := owner.shared()
	s.once.Do(func() { s.store = New(limit, dir) })
	return s.store
}
