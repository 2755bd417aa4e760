package running

import "github.com/assay-eval/assay/internal/kernel"

// blockLen keys are looked up together, so that their loads overlap.
const blockLen = 32

// lookUp gives visit, for one block of rising keys after another, where those equal to each start and end in the level.
// first is the place of the block among the keys.
func (l *level[K]) lookUp(keys []K, visit func(first int, from, to []int)) {
	var from, to [blockLen]int
	fence := 0
	for first := 0; first < len(keys); first += blockLen {
		block := keys[first:min(first+blockLen, len(keys))]
		fence = l.findStarts(from[:len(block)], block, fence)
		for i, key := range block {
			switch at := from[i]; {
			case at == len(l.keys) || l.keys[at] != key:
				to[i] = at
			case i > 0 && key == block[i-1]:
				to[i] = to[i-1]
			default:
				to[i] = endOf(key, l.keys, at)
			}
		}
		visit(first, from[:len(block)], to[:len(block)])
	}
}

// findStarts searches from some fence on, and returns that of the last key.
func (l *level[K]) findStarts(places []int, keys []K, fence int) int {
	for i := range places {
		places[i] = fence
	}
	narrow(places, keys, l.fences, endOf(keys[len(keys)-1], l.fences, fence)-fence)
	fence = places[len(places)-1]
	stretch := min(fenceLen-1, len(l.keys))
	for i := range places {
		places[i] = min(places[i]*fenceLen, len(l.keys)-stretch)
	}
	narrow(places, keys, l.keys, stretch)
	return fence
}

// narrow moves each place on by how many of the next n of all are below its key: a binary search without branches.
func narrow[K key](places []int, keys, all []K, n int) {
	places = places[:len(keys)]
	for ; n > 0; n >>= 1 {
		half := n - n>>1
		probes := all[half-1:]
		for i, key := range keys {
			places[i] += half & -kernel.Bit(probes[places[i]] < key)
		}
	}
}

// endOf returns the place after all that are at most a key, which is no earlier than start. It is quickest if that is near.
func endOf[K key](key K, all []K, start int) int {
	step := 1
	for start+step <= len(all) && all[start+step-1] <= key {
		start += step
		step *= 2
	}
	for step /= 2; step > 0; step /= 2 {
		if start+step <= len(all) && all[start+step-1] <= key {
			start += step
		}
	}
	return start
}
