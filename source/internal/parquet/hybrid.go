package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/bitpack"

	"github.com/assay-eval/assay/internal/column"
)

// padding is the spare capacity after page data, which bitpack may read.
const padding = 2 * bitpack.PaddingInt64

var errShortRuns = errors.New("a page has fewer values than it counts")

// A hybrid decodes Parquet's mix of repeated and bit-packed runs, a stretch at a
// time, so that a run which claims to be huge costs nothing.
type hybrid struct {
	data  []byte
	width uint

	repeats int // left in the run, if it repeats value
	value   uint32
	groups  int // of eight values left in the run, if it is packed

	spare  [8]uint32 // a group that was read in part
	spares int
}

func (h *hybrid) nextRun() error {
	header, n := binary.Uvarint(h.data)
	if n <= 0 || header>>32 != 0 || h.width > 32 {
		return errShortRuns
	}
	h.data = h.data[n:]
	if header&1 != 0 {
		h.groups = int(header >> 1)
		return nil
	}
	size := int(h.width+7) / 8
	if size > len(h.data) {
		return errShortRuns
	}
	h.repeats = int(header >> 1)
	h.value = 0
	for i, b := range h.data[:size] {
		h.value |= uint32(b) << (8 * i & 31)
	}
	h.data = h.data[size:]
	return nil
}

// skipRun passes n values and returns their value, if they are all of one repeated run.
func (h *hybrid) skipRun(n int) (value uint32, ok bool) {
	if h.spares == 0 && h.groups == 0 && h.repeats == 0 {
		if err := h.nextRun(); err != nil {
			return 0, false
		}
	}
	if h.spares > 0 || h.repeats < n {
		return 0, false
	}
	h.repeats -= n
	return h.value, true
}

func (h *hybrid) read(dst []uint32) error {
	for len(dst) > 0 {
		n := 0
		var err error
		switch {
		case h.spares > 0:
			n = copy(dst, h.spare[8-h.spares:])
			h.spares -= n
		case h.repeats > 0:
			n = min(h.repeats, len(dst))
			h.repeats -= n
			value := h.value
			for i := range dst[:n] {
				dst[i] = value
			}
		case h.groups > 0 && len(dst) >= 8:
			n = 8 * min(h.groups, len(dst)/8)
			err = h.unpack(dst[:n], n)
		case h.groups > 0:
			err = h.unpackSpare()
		default:
			err = h.nextRun()
		}
		if err != nil {
			return err
		}
		dst = dst[n:]
	}
	return nil
}

// unpackSpare unpacks one group, to be read in part.
func (h *hybrid) unpackSpare() error {
	h.spares = 8
	if h.width > 0 { // Some writers end the page's last group after its last value.
		h.spares = min(8, 8*len(h.data)/int(h.width))
	}
	err := h.unpack(h.spare[:], max(h.spares, 1))
	if h.spares < 8 {
		copy(h.spare[8-h.spares:], h.spare[:h.spares])
	}
	return err
}

// unpack fills dst, which is whole groups, of which the first n values must be there.
func (h *hybrid) unpack(dst []uint32, n int) error {
	size := len(dst) / 8 * int(h.width)
	if bitpack.ByteCount(uint(n)*h.width) > len(h.data) {
		return errShortRuns
	}
	if h.width == 0 {
		clear(dst)
	} else {
		bitpack.Unpack(column.As[int32](column.Of(dst)), h.data[:size+bitpack.PaddingInt32], h.width)
	}
	h.groups -= len(dst) / 8
	h.data = h.data[min(size, len(h.data)):]
	return nil
}
