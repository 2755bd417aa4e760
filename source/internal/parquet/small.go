package parquet

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/assay-eval/assay/internal/column"
)

// noByte is what a byteTable gives for a number that stands for nothing.
const noByte = 0xff

// A byteTable decodes a hybrid whose numbers each stand for a byte: small labels, booleans, and whether a row is null.
// It looks up several packed numbers at once.
type byteTable struct {
	values [256]uint8
	width  uint        // that packed was made for, or 0
	packed [256]uint64 // the bytes of as many numbers as bytesAtOnce says
}

// bytesAtOnce is, for each width that is read quickly, how many numbers make an index of byteTable.packed.
var bytesAtOnce = [...]uint{1: 8, 2: 4, 3: 2, 4: 2}

// set gives the numbers from 0 their bytes.
func (t *byteTable) set(values []uint8) {
	var all [256]uint8
	for i := copy(all[:], values); i < len(all); i++ {
		all[i] = noByte
	}
	if all != t.values {
		t.values = all
		t.width = 0
	}
}

func (t *byteTable) pack(width uint) {
	t.width = width
	for index := range t.packed {
		t.packed[index] = 0
		for i := range bytesAtOnce[width] {
			t.packed[index] |= uint64(t.values[index>>(i*width)&(1<<width-1)]) << (8 * i)
		}
	}
}

// read fills dst from h.
func (t *byteTable) read(h *hybrid, dst []uint8) error {
	quick := h.width >= 1 && h.width < uint(len(bytesAtOnce))
	if quick && t.width != h.width {
		t.pack(h.width)
	}
	var numbers [256]uint32
	for len(dst) > 0 {
		n := 0
		switch {
		case h.repeats > 0:
			n = min(h.repeats, len(dst))
			h.repeats -= n
			fill(dst, n, t.values[min(h.value, noByte)])
		case h.spares == 0 && h.groups == 0:
			if quick {
				n = t.readRuns(h, dst)
			}
			if n == 0 {
				if err := h.nextRun(); err != nil {
					return err
				}
			}
		case quick && h.spares == 0 && len(dst) >= 8 && len(h.data) >= 8:
			groups := min(h.groups, len(dst)/8, (len(h.data)-4)/int(h.width))
			n = 8 * groups
			t.unpack(dst[:n], h.data)
			h.groups -= groups
			h.data = h.data[groups*int(h.width):]
		default:
			n = min(h.spares+8*min(h.groups, len(numbers)), len(numbers), len(dst))
			if quick {
				n = min(n, cmp.Or(h.spares, 8)) // so that the quick way can go on
			}
			if err := h.read(numbers[:n]); err != nil {
				return err
			}
			for i, number := range numbers[:n] {
				dst[i] = t.values[min(number, noByte)]
			}
		}
		dst = dst[n:]
	}
	return nil
}

// readRuns decodes whole runs until one comes near the end of dst or of the data, and returns how many bytes they gave.
// Rare labels alternate between short runs of both kinds, so it writes past each run's end to spare a branch on its length.
func (t *byteTable) readRuns(h *hybrid, dst []uint8) int {
	data, rest := h.data, dst
	width := int(t.width)
	for len(data) >= 16 {
		long := int(data[0] >> 7)
		header := int(data[0]&0x7f) | int(data[1])<<7&-long
		body := data[1+long:]
		n := header >> 1
		if header&1 == 0 {
			if header >= 1<<14 || n+64 > len(rest) {
				break
			}
			fillWords(rest, n, uint64(t.values[body[0]])*0x0101010101010101)
			data, rest = body[1:], rest[n:]
			continue
		}
		if header >= 1<<14 || 8*n+32 > len(rest) || n*width+4 > len(body) {
			break
		}
		if width == 1 && n <= 4 {
			out, in := rest[:32], body[:4]
			binary.LittleEndian.PutUint64(out, t.packed[in[0]])
			binary.LittleEndian.PutUint64(out[8:], t.packed[in[1]])
			binary.LittleEndian.PutUint64(out[16:], t.packed[in[2]])
			binary.LittleEndian.PutUint64(out[24:], t.packed[in[3]])
		} else {
			t.unpack(rest[:8*n], body)
		}
		data, rest = body[n*width:], rest[8*n:]
	}
	h.data = data
	return len(dst) - len(rest)
}

// fillWords repeats a word over the first n bytes of dst, and up to 64 more.
func fillWords(dst []uint8, n int, word uint64) {
	for at := 0; at < n; at += 64 {
		out := dst[at : at+64]
		binary.LittleEndian.PutUint64(out, word)
		binary.LittleEndian.PutUint64(out[8:], word)
		binary.LittleEndian.PutUint64(out[16:], word)
		binary.LittleEndian.PutUint64(out[24:], word)
		binary.LittleEndian.PutUint64(out[32:], word)
		binary.LittleEndian.PutUint64(out[40:], word)
		binary.LittleEndian.PutUint64(out[48:], word)
		binary.LittleEndian.PutUint64(out[56:], word)
	}
}

// unpack fills dst, which is whole groups. data must go on for four bytes after them.
func (t *byteTable) unpack(dst, data []byte) {
	p := &t.packed
	for width := t.width; len(dst) >= 8; dst, data = dst[8:], data[width:] {
		bits := binary.LittleEndian.Uint32(data)
		var word uint64
		switch width {
		case 1:
			word = p[uint8(bits)]
		case 2:
			word = p[uint8(bits)] | p[uint8(bits>>8)]<<32
		case 3:
			word = p[uint8(bits)] | p[uint8(bits>>6)]<<16 | p[uint8(bits>>12)]<<32 | p[uint8(bits>>18)]<<48
		default:
			word = p[uint8(bits)] | p[uint8(bits>>8)]<<16 | p[uint8(bits>>16)]<<32 | p[uint8(bits>>24)]<<48
		}
		binary.LittleEndian.PutUint64(dst, word)
	}
}

// smallEntries returns a dictionary of numbers as bytes, or nil unless all are whole, from 0 to 127 and few.
func smallEntries(dictionary column.Column) []uint8 {
	if dictionary.Len() == 0 || dictionary.Len() > 128 {
		return nil
	}
	entries := make([]uint8, dictionary.Len())
	for i := range entries {
		v := dictionary.Float(i)
		if v != math.Trunc(v) || math.Signbit(v) || v > 127 {
			return nil
		}
		entries[i] = uint8(v)
	}
	return entries
}

// asStored returns rows that were read as codes or small labels in their stored kind.
func (c *cursor) asStored(small column.Column, s *column.Scratch) column.Column {
	if small.Kind == column.Coded {
		return s.Plain(small)
	}
	var indexOf [256]uint32
	for i, v := range c.small {
		indexOf[v] = uint32(i)
	}
	rows := column.Take[uint32](s, small.Len())
	for i, v := range small.Bytes() {
		rows[i] = indexOf[v]
	}
	out := s.Pick(c.dictionary, rows)
	out.Missing = small.Missing
	return out
}
