package kernel

// PickFew is Pick for at most 8 values, as the dictionary of a column of labels has.
// It reports false, and dst is then of no use, if a place is not among them.
func PickFew(dst, values, places []uint32) bool {
	var table [8]uint32
	copy(table[:], values)
	n := bulk(len(places), 8)
	var highest uint32
	if n > 0 {
		highest = pickFewAVX2(dst[:n], &table, places[:n])
	}
	highestOfRest := pickFewGo(dst[n:], &table, places[n:])
	return len(places) == 0 || uint64(max(highest, highestOfRest)) < uint64(len(values))
}

func pickFewGo(dst []uint32, table *[8]uint32, places []uint32) (highest uint32) {
	dst = dst[:len(places)]
	for i, at := range places {
		dst[i] = table[at%8]
		highest = max(highest, at)
	}
	return highest
}

// CountFew sets counts[v] to how many of x are v, for each v below 8.
// It is quickest with 32 bytes of capacity past the end of x.
func CountFew(counts *[8]int, x []uint8) {
	if !useAVX2 || len(x) == 0 || cap(x)-len(x) < 32 {
		countFewGo(counts, x)
		return
	}
	countFewAVX2(counts, x)
}

func countFewGo(counts *[8]int, x []uint8) {
	var all [9]int
	for _, v := range x {
		all[min(v, 8)]++
	}
	*counts = [8]int(all[:])
}
