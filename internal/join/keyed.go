package join

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/lookalike"
	"github.com/assay-eval/assay/internal/park"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// A keyed is a file of scores in a join. What it gives a row travels as a payload:
// the scores, of 4 bytes each if all were float32 and else of 8, and then any label in 8.
type keyed struct {
	KeyedFile
	join *keyJoin
	rows *lot

	described  sync.Once
	names      []string // of the columns of scores
	widths     []int
	withLabels bool
	wide       atomic.Bool

	answers *exchange.Exchange // nil if the rows are in the data's order
	fault   earliest[string]   // of the data's rows, whose key is not here or comes twice
	unused  earliest[string]
}

// load reads the file, with its labels if it has them, so that those can be held to the data's.
func (k *keyed) load(ctx context.Context) error {
	data := k.join.Names
	names := batch.Names{Pred: k.Pred, Columns: []string{k.join.key}, TextLabels: data.TextLabels}
	isLabel := func(name string) bool { return lookalike.SameName(name, data.Label[0]) }
	if len(data.Label) == 1 && !slices.ContainsFunc(k.Pred, isLabel) {
		names.Label = data.Label
	}
	k.widths = slices.Repeat([]int{1}, len(k.Pred))
	k.rows = &lot{pool: k.join.Pool}
	files, err := k.Expand(ctx, k.Path)
	if err != nil {
		return err
	}
	file := &Data{Opener: k.Opener, Files: files, Format: k.join.Format, Header: k.join.Header, Names: names}
	shapes := &batch.Sink{Add: func(assay.Batch) error { return nil }}
	file.Sink = sinkFunc(func(b assay.Batch, shape batch.Shape, block *table.Block, _ batch.Blame) error {
		if err := shapes.Deliver(b, shape, block, nil); err != nil {
			return err
		}
		k.described.Do(func() { k.describe(&b, shape) })
		return column.WithScratch(func(s *column.Scratch) error { return k.park(b, block, s) })
	})
	err = Stream(ctx, file)
	var absent *table.Absent
	if errors.As(err, &absent) && absent.Want.Flag == "--label" && len(k.rows.batches) == 0 {
		file.Names.Label = nil
		err = Stream(ctx, file)
	}
	k.rows.cutAt(err, files)
	k.rows.arrange()
	return err
}

func (k *keyed) describe(b *assay.Batch, shape batch.Shape) {
	k.widths = shape.Preds
	k.withLabels = column.Unwrap(b.Label).Kind != column.None
	for _, c := range b.Pred {
		k.names = append(k.names, column.Unwrap(c).Name)
	}
}

// park keeps a batch's keys, and its scores and labels as numbers. It stops at a bad row.
func (k *keyed) park(b assay.Batch, block *table.Block, s *column.Scratch) error {
	var fault error
	good := countPresent(keyColumn(&b))
	n := good
	if good < block.Len {
		fault = refuseRow(b.Position.File, block, good, k.join.key, missingKey)
	}
	kept := assay.Batch{Columns: b.Columns, Position: b.Position}
	for _, pred := range b.Pred {
		c := column.Unwrap(pred)
		scores, bad := k.numbers(c, s)
		kept.Pred = append(kept.Pred, batch.Named(scores, ""))
		if bad >= 0 && bad < good {
			good = bad
			n = bad + 1 // If its key comes twice, that is said first.
			fault = refuseRow(b.Position.File, block, bad, c.Name, "score "+suggest.Quote(c.Text(bad))+
				" is not a number that a float64 holds; correct it, or if the column holds predicted classes, say --pred-is class")
		}
	}
	if k.withLabels {
		kept.Label = assay.Col(k.join.words.labels(column.Unwrap(b.Label), s))
	}
	if _, err := k.rows.park(kept, n, batch.Shape{}, block, nil, s); err != nil {
		return err
	}
	return fault
}

// numbers returns a column of scores as Float32 or Float64, with NaN where one is missing. bad is the first that is no number, or -1.
func (k *keyed) numbers(c column.Column, s *column.Scratch) (_ column.Column, bad int) {
	if k.Classes {
		k.wide.Store(true)
		return column.Of(k.join.words.classes(c, s)), -1
	}
	if c.Kind != column.Float32 {
		k.wide.Store(true)
	}
	if c.Missing == nil && (c.Kind == column.Float32 || c.Kind == column.Float64) {
		return c, -1
	}
	values, bad := table.Floats(c)
	return column.Of(values), bad
}

func (k *keyed) scoreSize() int {
	if k.wide.Load() {
		return 8
	}
	return 4
}

// rowSize returns the bytes of a payload.
func (k *keyed) rowSize() int {
	size := len(k.names) * k.scoreSize()
	if k.withLabels {
		size += 8
	}
	return size
}

// pack writes the payloads of rows [from, to) of a batch.
func (k *keyed) pack(dst []byte, p *parked, from, to int, s *column.Scratch) error {
	if from == to {
		return nil
	}
	defer s.Rewind(s.Used())
	size := k.rowSize()
	for j := range k.names {
		c, err := p.Column(park.FirstPred+j, from, to, s)
		if err != nil {
			return err
		}
		if k.wide.Load() {
			spread(dst[8*j:], size, column.Of(s.Widen(c)))
		} else {
			spread(dst[4*j:], size, narrowed(c, s))
		}
	}
	if !k.withLabels {
		return nil
	}
	labels, err := p.Column(park.Label, from, to, s)
	if err == nil {
		spread(dst[size-8:], size, labels)
	}
	return err
}

// narrowed undoes the widening of float32 scores of which some were missing.
func narrowed(c column.Column, s *column.Scratch) column.Column {
	if c.Kind == column.Float32 {
		return c
	}
	narrow := column.Take[float32](s, c.Len())
	kernel.Narrow(narrow, column.As[float64](c))
	return column.Of(narrow)
}

// spread writes values of 4 or 8 bytes, one every stride bytes.
func spread(dst []byte, stride int, c column.Column) {
	switch c.Kind.Width() {
	case stride:
		copy(dst, c.Bytes())
	case 4:
		for i, v := range column.As[uint32](c) {
			binary.NativeEndian.PutUint32(dst[i*stride:], v)
		}
	default:
		for i, v := range column.As[uint64](c) {
			binary.NativeEndian.PutUint64(dst[i*stride:], v)
		}
	}
}

// collect undoes spread.
func collect(c column.Column, src []byte, stride int) column.Column {
	switch c.Kind.Width() {
	case stride:
		copy(c.Bytes(), src)
	case 4:
		values := column.As[uint32](c)
		for i := range values {
			values[i] = binary.NativeEndian.Uint32(src[i*stride:])
		}
	default:
		values := column.As[uint64](c)
		for i := range values {
			values[i] = binary.NativeEndian.Uint64(src[i*stride:])
		}
	}
	return c
}

// partners are the rows of the file that go with some of the data's.
type partners struct {
	rows     []ref
	payloads []byte
	size     int
}

func (p *partners) skip(n int) {
	p.rows = p.rows[n:]
	p.payloads = p.payloads[n*p.size:]
}

// partners returns those of a span. A row that has none gets any bytes.
func (k *keyed) partners(w *worker, s *span) (partners, error) {
	size := k.rowSize()
	found := partners{column.Take[uint64](&w.span, s.rows), column.Take[byte](&w.span, s.rows*size), size}
	if k.answers == nil {
		return found, k.partnersInOrder(found, s, &w.span)
	}
	spans := k.join.spans
	defer spans.free(k.answers, s)
	return found, k.answers.Read(s.cell, &w.page, func(page exchange.Page) {
		for r := range page.Records() {
			if i := spans.indexIn(s, r.Row); i >= 0 {
				found.rows[i] = r.Key
				copyShort(found.payloads[i*size:], r.Body)
			}
		}
	})
}

// checkRows looks at the first n rows of the data's batch, and returns the first that cannot be joined, if there is one.
func (k *keyed) checkRows(b *assay.Batch, at, n int, found partners, s *column.Scratch) (int, error) {
	first := &k.join.first
	var fault error
	if k.fault.found && k.fault.place < refOf(at, n) {
		n = int(max(k.fault.place, refOf(at, 0)) - refOf(at, 0))
		fault = first.refuse(k.fault.place, k.join.key, k.fault.value)
	}
	label := column.Unwrap(b.Label)
	if !k.withLabels || label.Kind == column.None || n == 0 {
		return n, fault
	}
	words := &k.join.words
	here := words.labels(label.Slice(0, n), s)
	there := column.As[uint64](collect(s.Column(column.Uint64, n), found.payloads[found.size-8:], found.size))
	for i := range here {
		if here[i] != there[i] {
			problem := fmt.Sprintf("key %s has the label %s here and %s in %s; give every file the same rows",
				suggest.Quote(keyColumn(b).Text(i)), words.spellLabel(here[i]), words.spellLabel(there[i]), k.Path)
			return i, first.refuse(refOf(at, i), label.Name, problem)
		}
	}
	return n, fault
}

// scores returns the model's columns for the first n partners.
func (k *keyed) scores(found partners, n int, s *column.Scratch) []assay.Column {
	kind := column.Float32
	if k.wide.Load() {
		kind = column.Float64
	}
	columns := make([]assay.Column, len(k.names))
	for j, name := range k.names {
		c := collect(s.Column(kind, n), found.payloads[j*kind.Width():], found.size)
		if k.Classes {
			c = k.join.words.spellClasses(c, s)
		}
		columns[j] = batch.Named(c, mark(k.Path, name))
	}
	return columns
}

// copyShort is copy, without a call for the payload of one score.
func copyShort(dst, src []byte) {
	switch len(src) {
	case 0:
	case 4:
		*(*[4]byte)(dst) = [4]byte(src)
	case 8:
		*(*[8]byte)(dst) = [8]byte(src)
	default:
		copy(dst, src)
	}
}
