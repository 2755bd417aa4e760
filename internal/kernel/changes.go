package kernel

// Changes puts in dst base+i for each i where keys[i] is not keys[i-1], and returns
// how many there are. keys is not empty, and dst has room for all but one of them.
func Changes(dst []uint32, keys []uint64, base uint32) (found int) {
	dst = dst[:len(keys)-1]
	n := bulk(len(dst), 8)
	if n > 0 {
		found = changesAVX2(dst, keys[:n+1], base)
	}
	return found + changesGo(dst[found:], keys[n:], base+uint32(n))
}

func changesGo(dst []uint32, keys []uint64, base uint32) (found int) {
	for i := 1; i < len(keys); {
		last := keys[i-1]
		part := keys[i:min(i+8, len(keys))]
		// Long stretches are passed eight keys at a time, for speed.
		if k := part; len(k) == 8 && (k[0]^last)|(k[1]^last)|(k[2]^last)|(k[3]^last)|(k[4]^last)|(k[5]^last)|(k[6]^last)|(k[7]^last) == 0 {
			i += 8
			continue
		}
		for _, key := range part {
			dst[found] = base + uint32(i)
			found += Bit(key != last)
			last = key
			i++
		}
	}
	return found
}
