package kernel

// Numerals is Decimals for cells that are any minus sign and then up to 16 bytes: digits, and at most one point.
func Numerals(dst []float64, text []byte, bounds []uint32, stride int) int {
	if !useAVX2 || len(dst) == 0 {
		return numeralsGo(dst, text, bounds, stride)
	}
	_ = text[bounds[(len(dst)-1)*stride+1]] // The assembly checks no bounds.
	return numeralsAVX2(dst, text, bounds, stride)
}

// cellAt returns a cell without the \r of \r\n.
func cellAt(text []byte, bounds []uint32, at int) []byte {
	cell := text[bounds[at]+1 : bounds[at+1]]
	if n := len(cell); n > 0 && cell[n-1] == '\r' {
		return cell[:n-1]
	}
	return cell
}

func numeralsGo(dst []float64, text []byte, bounds []uint32, stride int) int {
	for i := range dst {
		cell := cellAt(text, bounds, i*stride)
		sign := 1.0
		if len(cell) > 0 && cell[0] == '-' {
			sign = -1
			cell = cell[1:]
		}
		var m uint64
		point := -1
		for k, c := range cell {
			switch {
			case c-'0' <= 9:
				m = 10*m + uint64(c-'0')
			case c == '.' && point < 0:
				point = k
			default:
				return i
			}
		}
		if len(cell) > 16 || len(cell) == Bit(point >= 0) || m > 1<<53 {
			return i
		}
		places := (len(cell) - 1 - point) * Bit(point >= 0)
		dst[i] = sign * float64(int64(m)) / float64(powersOf10[places]) // Both are exact, so one rounding.
	}
	return len(dst)
}

// Naturals is Decimals for cells that are 1 to 16 digits, with no zero before the first.
func Naturals(dst []int64, text []byte, bounds []uint32, stride int) int {
	if !useAVX2 || len(dst) == 0 {
		return naturalsGo(dst, text, bounds, stride)
	}
	_ = text[bounds[(len(dst)-1)*stride+1]] // The assembly checks no bounds.
	return naturalsAVX2(dst, text, bounds, stride)
}

func naturalsGo(dst []int64, text []byte, bounds []uint32, stride int) int {
	for i := range dst {
		cell := cellAt(text, bounds, i*stride)
		if len(cell) == 0 || len(cell) > 16 || len(cell) > 1 && cell[0] == '0' {
			return i
		}
		var m int64
		for _, c := range cell {
			if c-'0' > 9 {
				return i
			}
			m = 10*m + int64(c-'0')
		}
		dst[i] = m
	}
	return len(dst)
}

// A pointPlace is what the assembly needs for a point at one of 16 bytes, or for none.
type pointPlace struct { //nolint:unused // The assembly reads it.
	closeUp [16]uint8 // a shuffle that moves the digits before the point over it
	divisor float64
	_       uint64
}

//nolint:unused // The assembly reads it.
var pointPlaces = func() (all [17]pointPlace) {
	for point := range all {
		p := &all[point]
		p.divisor = float64(powersOf10[max(15-point, 0)])
		for i := range p.closeUp {
			p.closeUp[i] = uint8(i - Bit(i <= point && point < 16)) // -1 gives a zero.
		}
	}
	return all
}()
