package kernel

import "sort"

// These loops are dense for speed: they load several indexes before they store anything.
// Where the CPU may not load past a store whose address is unknown, as in most cloud
// machines, a plain loop runs one element at a time and takes twice as long.

// Count adds 1 to counts[i] for each i of cells.
func Count[T uint32 | uint64](counts []T, cells []uint32) {
	for ; len(cells) >= 8; cells = cells[8:] {
		a, b, c, d := cells[0], cells[1], cells[2], cells[3]
		e, f, g, h := cells[4], cells[5], cells[6], cells[7]
		counts[a]++
		counts[b]++
		counts[c]++
		counts[d]++
		counts[e]++
		counts[f]++
		counts[g]++
		counts[h]++
	}
	for _, cell := range cells {
		counts[cell]++
	}
}

// CountRising is Count for cells that never fall, as those of times often do. Count is slow on them, since each
// step waits for the one before. It reports false for any others, and has then counted nothing.
func CountRising[T uint32 | uint64](counts []T, cells []uint32) bool {
	for i := 1; i < len(cells); i++ {
		if cells[i] < cells[i-1] {
			return false
		}
	}
	for len(cells) > 0 {
		n := sort.Search(len(cells), func(i int) bool { return cells[i] != cells[0] })
		counts[cells[0]] += T(n)
		cells = cells[n:]
	}
	return true
}

// Claim replaces each of cells by that cell's next place, which it moves on.
func Claim(next, cells []uint32) {
	claim := func(cell uint32) uint32 {
		at := next[cell]
		next[cell] = at + 1
		return at
	}
	for ; len(cells) >= 4; cells = cells[4:] {
		a, b, c, d := cells[0], cells[1], cells[2], cells[3]
		cells[0] = claim(a)
		cells[1] = claim(b)
		cells[2] = claim(c)
		cells[3] = claim(d)
	}
	for i, cell := range cells {
		cells[i] = claim(cell)
	}
}

// Put sets dst[places[i]] to values[i].
func Put[T any](dst, values []T, places []uint32) {
	values = values[:len(places)]
	for ; len(places) >= 4 && len(values) >= 4; places, values = places[4:], values[4:] {
		a, b, c, d := places[0], places[1], places[2], places[3]
		dst[a], dst[b], dst[c], dst[d] = values[0], values[1], values[2], values[3]
	}
	for i, at := range places {
		dst[at] = values[i]
	}
}

// Pick sets dst[i] to values[places[i]].
func Pick[T any](dst, values []T, places []uint32) {
	dst = dst[:len(places)]
	for ; len(places) >= 4 && len(dst) >= 4; places, dst = places[4:], dst[4:] {
		dst[0], dst[1], dst[2], dst[3] = values[places[0]], values[places[1]], values[places[2]], values[places[3]]
	}
	for i, at := range places {
		dst[i] = values[at]
	}
}

// AddAt adds weights[i] to sums[cells[i]].
func AddAt(sums []Sum, cells []uint32, weights []float64) {
	weights = weights[:len(cells)]
	for ; len(cells) >= 4 && len(weights) >= 4; cells, weights = cells[4:], weights[4:] {
		a, b, c, d := &sums[cells[0]], &sums[cells[1]], &sums[cells[2]], &sums[cells[3]]
		a.Add(weights[0])
		b.Add(weights[1])
		c.Add(weights[2])
		d.Add(weights[3])
	}
	for i, cell := range cells {
		sums[cell].Add(weights[i])
	}
}

// Prefetch asks for the start of b to be brought into cache. The hardware finds long stretches by itself, and not many short ones.
func Prefetch(b []byte) {
	if useAVX2 && len(b) > 0 {
		prefetchAVX2(b[:min(len(b), 4<<10)])
	}
}
