package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/device"
)

// A table implements device.Table.
type table struct {
	*session
	n, appended int
	columns     []deviceColumn
	surveys     map[int]surveySum
	results     []address // behind the lists of the last Order
}

// Open implements device.Device.
func (d Device) Open(ctx context.Context, n int, columns []column.Column) (device.Table, error) {
	if n > math.MaxInt32 {
		return nil, fmt.Errorf("it takes up to %d rows, and there are %d", math.MaxInt32, n)
	}
	in, err := d.sharedContext(columns)
	if err != nil {
		return nil, err
	}
	t := &table{session: openSession(ctx, in), n: n, columns: make([]deviceColumn, len(columns)), surveys: map[int]surveySum{}}
	err = t.do(func() {
		for i, c := range columns {
			if a := c.Array(); a != nil {
				t.columns[i] = deviceColumn{t.adopt(a), a.Stride, kernelKinds[a.Kind]}
			} else if c.Kind != column.None {
				t.columns[i] = deviceColumn{t.alloc(n * c.Kind.Width()), int64(c.Kind.Width()), kernelKinds[c.Kind]}
			}
		}
	})
	if err != nil {
		return nil, cmp.Or(t.Close(), err)
	}
	return t, nil
}

func (d Device) sharedContext(columns []column.Column) (shared handle, err error) {
	ordinal, err := d.find()
	if err != nil {
		return 0, err
	}
	for _, c := range columns {
		if c.Kind != column.Remote {
			continue
		}
		own, err := contextOf(c.Array())
		shared = cmp.Or(shared, own)
		if err != nil {
			return 0, err
		} else if own != shared {
			return 0, errors.New("the arrays lie on different GPUs, or in different contexts")
		}
	}
	if shared == 0 {
		return primaryContext(ordinal)
	}
	return shared, nil
}

func (t *table) Append(columns []column.Column) error {
	return t.do(func() {
		rows := 0
		for i, c := range columns {
			if c.Kind != column.None && c.Kind != column.Remote {
				rows = c.Len()
				t.put(t.columns[i].data+address(t.appended*c.Kind.Width()), c.Bytes())
			}
		}
		t.appended += rows
	})
}

func (t *table) Bounds(column int) (b device.Bounds, err error) {
	err = t.do(func() {
		sum := t.survey(column)
		b = device.Bounds{Lo: sum.lo, Hi: sum.hi, NaN: sum.seen&seenNaN != 0, Fractions: sum.seen&seenFraction != 0}
	})
	return b, err
}

func (t *table) survey(i int) surveySum {
	_, ok := t.surveys[i]
	if !ok && t.columns[i].data != 0 {
		t.surveys[i] = scan[surveySum](t.session, "survey", t.n, new(t.columns[i]), nil)
	}
	return t.surveys[i]
}

// packRows bounds the memory that Fetch takes on a GPU, which may be nearly full.
const packRows = 1 << 20

// Fetch returns a Remote column's copy in the host's memory, and any other column as it is.
func Fetch(ctx context.Context, c column.Column) (column.Column, error) {
	a := c.Array()
	if a == nil {
		return c, nil
	}
	kind := a.Kind
	if kind == column.Float16 || kind == column.BFloat16 {
		kind = column.Float32
	}
	out := c.With(new(column.Scratch).Column(kind, c.Len()))
	in, err := Device{}.sharedContext([]column.Column{c})
	if err == nil {
		s := openSession(ctx, in)
		_ = s.do(func() { s.fetch(out, a) }) // Close returns it.
		err = s.Close()
	}
	if err != nil {
		return out, fmt.Errorf("column %q cannot be read from its GPU: %w; copy it to the host first", c.Name, err)
	}
	return out, nil
}

func (s *session) fetch(out column.Column, a *column.Array) {
	from := s.adopt(a)
	width := out.Kind.Width()
	if out.Kind == a.Kind && a.Stride == int64(width) {
		get(s, out.Bytes(), from)
		return
	}
	buffer := s.alloc(min(out.Len(), packRows) * width)
	for row := 0; row < out.Len(); row += packRows {
		n := min(packRows, out.Len()-row)
		part := deviceColumn{from + address(int64(row)*a.Stride), a.Stride, kernelKinds[a.Kind]}
		s.launch("pack", tiles(n), unsafe.Pointer(&packArgs{part, buffer, uint64(n), uint64(width)}))
		get(s, out.Slice(row, row+n).Bytes(), buffer)
	}
}
