package kernel

// Decimals reads cells of text into dst, for as long as they are a digit, a point and 1 to 16
// more digits, at most 2^53 without the point, which is how most probabilities are written.
// It returns how many it read. Cell i lies between the bytes at bounds[i·stride] and
// bounds[i·stride+1], and starts at least 16 bytes into text.
func Decimals(dst []float64, text []byte, bounds []uint32, stride int) int {
	if !useAVX2 || len(dst) == 0 {
		return decimalsGo(dst, text, bounds, stride)
	}
	_ = text[bounds[(len(dst)-1)*stride+1]] // The assembly checks no bounds.
	return decimalsAVX2(dst, text, bounds, stride)
}

func decimalsGo(dst []float64, text []byte, bounds []uint32, stride int) int {
	for i := range dst {
		cell := cellAt(text, bounds, i*stride)
		if len(cell) < 3 || len(cell) > 18 || cell[0]-'0' > 9 || cell[1] != '.' {
			return i
		}
		m := uint64(cell[0] - '0')
		for _, digit := range cell[2:] {
			digit -= '0'
			if digit > 9 {
				return i
			}
			m = 10*m + uint64(digit)
		}
		if m > 1<<53 {
			return i
		}
		dst[i] = float64(int64(m)) / float64(powersOf10[len(cell)-2]) // Both are exact, so one rounding.
	}
	return len(dst)
}

var powersOf10 = [17]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16}

// decimalTables holds, from index n, a mask of the last n of 16 bytes, and then the constants of the assembly.
//
//nolint:unused // The assembly reads it.
var decimalTables = struct {
	mask       [32]int8
	zero, nine [16]int8
	tens       [16]int8
	hundreds   [8]int16
	myriads    [8]int16
}{
	mask:     [32]int8{16: -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1},
	zero:     [16]int8{'0', '0', '0', '0', '0', '0', '0', '0', '0', '0', '0', '0', '0', '0', '0', '0'},
	nine:     [16]int8{9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9},
	tens:     [16]int8{10, 1, 10, 1, 10, 1, 10, 1, 10, 1, 10, 1, 10, 1, 10, 1},
	hundreds: [8]int16{100, 1, 100, 1, 100, 1, 100, 1},
	myriads:  [8]int16{10000, 1, 10000, 1},
}
