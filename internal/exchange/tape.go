package exchange

// A Tape is bytes that one goroutine writes and closes, and that many may then read.
type Tape struct {
	pool  *Pool
	pages []page
	open  []byte
	size  int
}

// NewTape returns an empty tape.
func (p *Pool) NewTape() *Tape { return &Tape{pool: p} }

// Append adds bytes, and returns their offset.
func (t *Tape) Append(data []byte) int {
	offset := t.size
	t.size += len(data)
	for len(data) > 0 {
		if t.open == nil {
			t.open = t.pool.borrow()
		}
		n := min(len(data), pageSize-len(t.open))
		t.open = append(t.open, data[:n]...)
		data = data[n:]
		if len(t.open) == pageSize {
			t.flush()
		}
	}
	return offset
}

func (t *Tape) flush() {
	t.pages = append(t.pages, t.pool.keep(t.open))
	t.open = nil
}

// Close ends the writing.
func (t *Tape) Close() error {
	if t.open != nil {
		t.flush()
	}
	return t.pool.Err()
}

// Read fills dst from an offset.
func (t *Tape) Read(dst []byte, offset int) error {
	for len(dst) > 0 {
		n := min(len(dst), pageSize-offset%pageSize)
		if err := t.pool.read(t.pages[offset/pageSize], dst[:n], offset%pageSize); err != nil {
			return err
		}
		dst = dst[n:]
		offset += n
	}
	return nil
}

// Free gives back the pages of a tape that is read no more.
func (t *Tape) Free() {
	t.pool.drop(t.pages)
	t.pages = nil
}
