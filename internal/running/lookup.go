package running

import "github.com/assay-eval/assay/internal/kernel"

// blockLen keys are looked up together, so that their loads overlap.
const blockLen = 32

// lookUp gives visit, for one block of rising keys after another, where those equal to each start and end among many.
// first is the place of the block among the keys.
func lookUp(keys, many []uint64, visit func(first int, from, to []int)) {
	var from, to [blockLen]int
	start := 0
	for first := 0; first < len(keys); first += blockLen {
		block := keys[first:min(first+blockLen, len(keys))]
		end := endOf(block[len(block)-1], many, start)
		findStarts(from[:len(block)], block, many, start, end)
		for i, key := range block {
			switch at := from[i]; {
			case at == end || many[at] != key:
				to[i] = at
			case i > 0 && key == block[i-1]:
				to[i] = to[i-1]
			default:
				to[i] = endOf(key, many, at)
			}
		}
		visit(first, from[:len(block)], to[:len(block)])
		start = from[len(block)-1]
	}
}

// endOf returns the place after all that are at most key, which is no earlier than start. It is quickest if that is near.
func endOf(key uint64, many []uint64, start int) int {
	step := 1
	for start+step <= len(many) && many[start+step-1] <= key {
		start += step
		step *= 2
	}
	for step /= 2; step > 0; step /= 2 {
		if start+step <= len(many) && many[start+step-1] <= key {
			start += step
		}
	}
	return start
}

// findStarts is a binary search without branches for each key, whose place is from start to end.
func findStarts(places []int, keys, many []uint64, start, end int) {
	for i := range places {
		places[i] = start
	}
	for n := end - start; n > 0; n /= 2 {
		half := n - n/2
		for i, key := range keys {
			places[i] += half * kernel.Bit(many[places[i]+half-1] < key)
		}
	}
}
