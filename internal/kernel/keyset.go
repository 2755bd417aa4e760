package kernel

import "math/bits"

// A KeySet is a set of 16-bit keys that places any key among its members with
// one load, and so stands in for a sort and a search. Each word covers 32 keys:
// its low half marks the members, and its high half counts those in earlier words.
type KeySet [1 << 11]uint64

// Add makes members of keys. It must not follow Seal until the set is cleared.
func (s *KeySet) Add(keys []uint16) {
	for _, k := range keys {
		s[k>>5] |= 1 << (k & 31)
	}
}

// Seal readies the set for Slot and Slots, and returns its size.
func (s *KeySet) Seal() int {
	n := 0
	for i, w := range s {
		s[i] = w | uint64(n)<<32
		n += bits.OnesCount64(w)
	}
	return n
}

// Slot returns twice the number of members below k, plus 1 if k is a member.
func (s *KeySet) Slot(k uint16) uint32 {
	w := s[k>>5]
	upTo := uint32(w) << (^k & 31)
	return 2*(uint32(w>>32)+uint32(bits.OnesCount32(upTo))) - upTo>>31
}

// Slots sets dst[i] to s.Slot(keys[i]).
func (s *KeySet) Slots(dst []uint32, keys []uint16) {
	if useAVX512 && len(keys) >= 8 {
		n := len(keys) &^ 7
		slotsAVX512(dst[:n], s, keys[:n])
		dst, keys = dst[n:], keys[n:]
	}
	if !useAVX2 || len(keys) == 0 {
		slotsGo(dst, s, keys)
		return
	}
	slotsAVX2(dst[:len(keys)], s, keys)
}

func slotsGo(dst []uint32, s *KeySet, keys []uint16) {
	dst = dst[:len(keys)]
	for i, k := range keys {
		dst[i] = s.Slot(k)
	}
}
