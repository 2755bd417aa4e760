package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/internal/column"
)

// A best keeps the k highest scores offered, and the earliest of equals.
type best struct {
	k, offered int
	entries    []entry
}

type entry struct {
	id    int
	score float64
	kind  column.Kind
}

func newBest(k int) (*best, error) {
	if k < 1 {
		return nil, fmt.Errorf("k cannot be %d; give 1 or more", k)
	}
	return &best{k: k}, nil
}

func (b *best) offer(p *printer, c column.Column) error {
	score, err := p.number(c)
	if err != nil {
		return err
	}
	b.entries = append(b.entries, entry{b.offered, score, c.Kind})
	if len(b.entries)/2 > max(b.k, 16) {
		b.trim()
	}
	b.offered++
	return nil
}

func (b *best) trim() {
	slices.SortFunc(b.entries, func(x, y entry) int { return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(x.id, y.id)) })
	b.entries = b.entries[:min(len(b.entries), b.k)]
}

// print writes the entries and starts again.
func (b *best) print(p *printer) {
	b.trim()
	for i, e := range b.entries {
		score := column.Of([]float64{e.score})
		if e.kind == column.Float32 {
			score = column.Of([]float32{float32(e.score)})
		}
		if i > 0 {
			p.print(", ")
		}
		p.print(strconv.Itoa(e.id), " : ", score.Text(0))
	}
	b.entries = b.entries[:0]
	b.offered = 0
}

// Top prints each row's K best classes as "id : score", the lowest id first among equals.
func Top(w io.Writer, rows Rows, opt Options) error {
	b, err := newBest(opt.K)
	if err != nil {
		return err
	}
	p := newPrinter(w, opt)
	return p.walk(rows, func(_, _ bool) error {
		for _, c := range p.values {
			if err := b.offer(p, c); err != nil {
				return err
			}
		}
		b.print(p)
		p.print("\n")
		return nil
	}, func() error { return nil })
}

// Frames prints each sequence's K best positions, from 0, as "position : score",
// and then its length. Without groups the rows are one sequence.
func Frames(w io.Writer, rows Rows, opt Options) error {
	b, err := newBest(opt.K)
	if err != nil {
		return err
	}
	p := newPrinter(w, opt)
	endSequence := func() {
		if frames := b.offered; frames > 0 {
			b.print(p)
			p.print(", total ", strconv.Itoa(frames), " frames\n")
		}
	}
	offerRow := func(newSequence, _ bool) error {
		if len(p.values) != 1 {
			return errors.New("frames takes one score column; name just one")
		}
		if newSequence {
			endSequence()
		}
		return b.offer(p, p.values[0])
	}
	return p.walk(rows, offerRow, func() error {
		endSequence()
		return nil
	})
}
