package kernel

import (
	"math"
	"math/bits"
	"slices"
)

// A RankIndex counts how many of its keys lie below others, and orders neither. Its keys lie in
// buckets by their leading bits, so few to each that one vector compares a key with a whole bucket.
// No key may be math.MaxInt32. Its memory is reused.
type RankIndex struct {
	keys    []int32  // by bucket, and then bucketLen that are greater than any
	starts  []uint32 // of each bucket, and then the end; marked if it is crowded, and then it is sorted
	lo, hi  int32
	shift   uint
	buckets []uint32
}

const (
	bucketLen     = 8
	crowdedBucket = 1 << 31
)

// Ranks counts the pairs of an index's key and another in which the index's is the lower, and in which they are equal.
type Ranks struct{ Below, Equal uint64 }

// Set indexes one or more keys. It reports false, and the index is of no use, if too many lie close together for it to be quick.
func (x *RankIndex) Set(keys []int32) bool {
	x.lo, x.hi = slices.Min(keys), slices.Max(keys)
	x.shift = uint(max(bits.Len32(uint32(x.hi-x.lo))-bits.Len(uint(len(keys)))-2, 0))
	x.buckets = slices.Grow(x.buckets[:0], len(keys))[:len(keys)]
	for i, key := range keys {
		x.buckets[i] = x.bucketOf(key)
	}
	n := int(x.bucketOf(x.hi)) + 2
	x.starts = slices.Grow(x.starts[:0], n)[:n]
	clear(x.starts)
	next := x.starts[1:] // Each moves on to the end of its bucket.
	Count(next, x.buckets)
	var crowded []int
	var start, inCrowds uint32
	for bucket, size := range next {
		if size > bucketLen {
			crowded = append(crowded, bucket)
			inCrowds += size
		}
		next[bucket] = start
		start += size
	}
	if int(inCrowds) > len(keys)/16 {
		return false
	}
	Claim(next, x.buckets)
	x.keys = slices.Grow(x.keys[:0], len(keys)+bucketLen)[:len(keys)]
	Put(x.keys, keys, x.buckets)
	for range bucketLen {
		x.keys = append(x.keys, math.MaxInt32)
	}
	for _, bucket := range crowded {
		slices.Sort(x.keys[x.starts[bucket]:x.starts[bucket+1]])
		x.starts[bucket] |= crowdedBucket
	}
	return true
}

func (x *RankIndex) bucketOf(key int32) uint32 {
	return uint32(min(max(key, x.lo), x.hi)-x.lo) >> (x.shift & 31)
}

// Rank takes fewer than 2^31 keys.
func (x *RankIndex) Rank(keys []int32) (r Ranks) {
	for useAVX2 && len(keys) > 0 {
		keys = keys[rankAVX2(&r, keys, x.keys, x.starts, x.lo, x.hi, x.shift):]
		if len(keys) > 0 {
			x.rankGo(&r, keys[:1])
			keys = keys[1:]
		}
	}
	x.rankGo(&r, keys)
	return r
}

func (x *RankIndex) rankGo(r *Ranks, keys []int32) {
	var below, equal uint64
	for _, key := range keys {
		bucket := x.bucketOf(key)
		start, end := x.starts[bucket]&^crowdedBucket, x.starts[bucket+1]&^crowdedBucket
		below += uint64(start)
		switch {
		case end-start <= 2: // as most are, with no branch on how many
			a, b := x.keys[start], x.keys[start+1]
			below += uint64(Bit(a < key) + Bit(b < key))
			equal += uint64(Bit(a == key) + Bit(b == key))
		case end-start <= bucketLen:
			for _, own := range x.keys[start : start+bucketLen] {
				below += uint64(Bit(own < key))
				equal += uint64(Bit(own == key))
			}
		default:
			from, _ := slices.BinarySearch(x.keys[start:end], key)
			to, _ := slices.BinarySearch(x.keys[start:end], key+1)
			below += uint64(from)
			equal += uint64(to - from)
		}
	}
	r.Below += below
	r.Equal += equal
}
