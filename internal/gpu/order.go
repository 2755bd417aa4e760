package gpu

import (
	"slices"
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/device"
	"github.com/assay-eval/assay/internal/state"
)

func (t *table) Order(q device.Query) (*device.Ordered, error) {
	o := new(device.Ordered)
	return o, t.do(func() {
		t.free(t.results...)
		before := slices.Clone(t.owned)
		o.Counted = t.columns[q.Weight].kind == kernelKinds[column.None] && t.survey(q.Label).seen&seenFraction == 0
		var grades address
		if q.Depth > 0 {
			byLabel := q
			byLabel.Score = q.Label
			rows := t.sort(byLabel)
			o.Grades, grades = t.tally(byLabel, rows, graded)
			t.free(rows.keys, rows.rows)
		}
		rows := t.sort(q)
		if q.Depth > 0 {
			o.Top = t.top(q, rows.rows, grades, o.Grades.Groups.Len)
		}
		if q.Classes && o.Counted {
			o.Classes, _ = t.tally(q, rows, counted)
		} else if q.Classes {
			o.Classes, _ = t.tally(q, rows, weighed)
		}
		t.free(rows.keys, rows.rows)
		t.results = slices.DeleteFunc(slices.Clone(t.owned), func(at address) bool { return slices.Contains(before, at) })
	})
}

// sorted is row numbers in order, and the keys of the last round.
type sorted struct {
	keys, rows address
	keyed      uint32
}

// sort orders the rows by group, and then from the highest score down. Bits in which no two keys differ are skipped.
func (t *table) sort(q device.Query) sorted {
	cells := digits * tiles(t.n)
	pass := passArgs{
		keys:    t.alloc(4 * t.n),
		rows:    t.alloc(4 * t.n),
		keysOut: t.alloc(4 * t.n),
		rowsOut: t.alloc(4 * t.n),
		counts:  t.alloc(4 * cells),
		n:       uint32(t.n),
	}
	ends := scanArgs{sums: t.alloc(4 * (tiles(cells) + 1)), n: uint32(cells)}
	keyed, first := uint32(0), uint64(1)
	for _, by := range []struct {
		column int
		keyed  uint32
	}{{q.Score, keyedByScore}, {q.Group, keyedByGroup}} {
		sum := t.survey(by.column)
		differing := sum.ones & sum.zeros
		for _, shift := range []uint32{0, 32} {
			word := uint32(differing >> shift)
			if word == 0 && first == 0 {
				continue
			}
			t.launch("make_keys", tiles(t.n), unsafe.Pointer(&keysArgs{t.columns[by.column], t.columns[q.Label], pass.keys, pass.rows, pass.n, shift, first}))
			t.sortWord(&pass, ends, word)
			keyed, first = by.keyed, 0
			if uint64(word)<<shift != differing {
				keyed = 0
			}
		}
	}
	t.free(pass.keysOut, pass.rowsOut, pass.counts, ends.sums)
	return sorted{pass.keys, pass.rows, keyed}
}

func (t *table) sortWord(p *passArgs, ends scanArgs, differing uint32) {
	for p.shift = 0; p.shift < 32; p.shift += 8 {
		if uint8(differing>>p.shift) != 0 {
			t.launch("count_digits", tiles(t.n), unsafe.Pointer(p))
			ends.run(t.session, "scan_digits", unsafe.Pointer(&p.counts), sumTiles, scanSums, apply)
			t.launch("scatter_digits", tiles(t.n), unsafe.Pointer(p))
			p.keys, p.rows, p.keysOut, p.rowsOut = p.keysOut, p.rowsOut, p.keys, p.rows
		}
	}
}

// tally also returns where its groups lie.
func (t *table) tally(q device.Query, by sorted, mode uint32) (out device.Tally, groups address) {
	op := &tiersArgs{
		label:  t.columns[q.Label],
		score:  t.columns[q.Score],
		weight: t.columns[q.Weight],
		rows:   by.rows,
		begins: t.alloc(t.n),
		n:      uint32(t.n),
		mode:   mode,
	}
	t.launch("mark_edges", tiles(t.n), unsafe.Pointer(&edgesArgs{op.score, t.columns[q.Group], by.rows, by.keys, op.begins, op.n, by.keyed}))
	scan(t.session, "tiers", t.n, op, func(total tiersSum) {
		out.Groups, op.groups = newList[device.Summary](t.session, total.groups)
		out.Cuts, op.cuts = newList[state.Cut](t.session, total.cuts)
		op.groupOfCut = t.alloc(4 * out.Cuts.Len)
	})
	if mode != graded {
		scan(t.session, "pairs", out.Cuts.Len, &pairsArgs{op.cuts, op.groupOfCut, op.groups, uint64(mode)}, func(pairsSum) {})
	}
	t.free(op.begins, op.groupOfCut)
	return out, op.groups
}

func (t *table) top(q device.Query, rows, groups address, count int) (out device.List[device.Ranked]) {
	op := &topArgs{
		label:      t.columns[q.Label],
		score:      t.columns[q.Score],
		rows:       rows,
		groups:     groups,
		groupCount: uint32(count),
		depth:      uint32(min(q.Depth, t.n)),
	}
	scan(t.session, "count_top", count, op, func(total uint32) { out, op.out = newList[device.Ranked](t.session, total) })
	t.launch("gather_top", tiles(out.Len), unsafe.Pointer(op))
	return out
}

func newList[T any](s *session, n uint32) (device.List[T], address) {
	at := s.alloc(int(n) * sizeOf[T]())
	return device.List[T]{Len: int(n), Read: func(dst []T, from int) error {
		return s.do(func() { get(s, dst, at+address(from*sizeOf[T]())) })
	}}, at
}
