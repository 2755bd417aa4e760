package slicing

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// A BadValue is the first row whose value cannot be put in a slice.
type BadValue struct {
	Column  string
	Row     int
	Problem string // with its cure; "" if the index has no room
}

// A facetCoder numbers the values of one facet, and spells each only when it first comes.
type facetCoder struct {
	Facet
	// numberOf numbers a value by its name, and reports false if there is no room.
	numberOf func(name string) (uint32, bool)
	// namesRepeat says that several words may have one name, so that it pays to remember the names too.
	namesRepeat bool

	form  form // of the column that the words came from
	words wordTable
	texts textTable
}

// A form is all that the meaning of a column's words depends on.
type form struct {
	kind       column.Kind
	dictionary uint64
	scale      int64
}

func formOf(c column.Column) form {
	switch c.Kind {
	case column.Coded:
		return form{kind: c.Kind, dictionary: c.Dictionary().ID()}
	case column.Time:
		return form{kind: c.Kind, scale: int64(c.Unit())}
	case column.Decimal:
		return form{kind: c.Kind, scale: int64(c.Scale())}
	}
	return form{kind: c.Kind}
}

func (f *facetCoder) reset() {
	f.words.reset()
	f.texts.reset()
}

// number sets the number of each row's value. A missing one has the name "".
func (f *facetCoder) number(numbers []uint32, c column.Column, s *column.Scratch) *BadValue {
	first := slices.Index(c.Missing, true)
	if first < 0 {
		c.Missing = nil
		return f.numberPresent(numbers, c, s)
	}
	rows := column.Take[uint32](s, c.Len())[:0]
	for row, missing := range c.Missing {
		if !missing {
			rows = append(rows, uint32(row))
		}
	}
	c.Missing = nil
	present := column.Take[uint32](s, len(rows))
	bad := f.numberPresent(present, s.Pick(c, rows), s)
	if bad != nil {
		bad.Row = int(rows[bad.Row])
		return bad
	}
	none, ok := f.texts.number("", f.numberOf)
	if !ok {
		return &BadValue{Row: first}
	}
	for row := range numbers {
		numbers[row] = none
	}
	kernel.Put(numbers, present, rows)
	return nil
}

func (f *facetCoder) numberPresent(numbers []uint32, c column.Column, s *column.Scratch) *BadValue {
	if !f.inBuckets() && c.Kind == column.String {
		return f.numberTexts(numbers, column.As[string](c))
	}
	if !f.inBuckets() || c.Kind == column.Coded {
		return f.numberWords(numbers, c, func(row int) (string, *BadValue) { return f.nameAt(c, row, s) })
	}
	buckets, bad := f.buckets(c, s)
	if bad != nil {
		return bad
	}
	return f.numberWords(numbers, column.Of(buckets), func(row int) (string, *BadValue) { return f.bucketName(buckets[row]), nil })
}

func (f *facetCoder) numberTexts(numbers []uint32, texts []string) *BadValue {
	for row, text := range texts {
		number, ok := f.texts.number(text, f.numberOf)
		if !ok {
			return &BadValue{Row: row}
		}
		numbers[row] = number
	}
	return nil
}

// numberWords takes a column that is not of strings.
func (f *facetCoder) numberWords(numbers []uint32, c column.Column, nameOf func(row int) (string, *BadValue)) *BadValue {
	if now := formOf(c); now != f.form {
		f.form = now
		f.words.reset()
	}
	numberOf := func(row int) (uint32, *BadValue) {
		name, bad := nameOf(row)
		if bad != nil {
			return 0, bad
		}
		number, ok := f.numberName(name)
		if !ok {
			return 0, &BadValue{Row: row}
		}
		return number, nil
	}
	switch c.Kind.Width() {
	case 1:
		return numberWords(&f.words, numbers, column.As[uint8](c), numberOf)
	case 2:
		return numberWords(&f.words, numbers, column.As[uint16](c), numberOf)
	case 4:
		return numberWords(&f.words, numbers, column.As[uint32](c), numberOf)
	}
	return numberWords(&f.words, numbers, column.As[uint64](c), numberOf)
}

func (f *facetCoder) numberName(name string) (uint32, bool) {
	if f.namesRepeat || f.form.kind == column.Coded { // The next dictionary will have much the same texts.
		return f.texts.number(name, f.numberOf)
	}
	return f.numberOf(name)
}

// nameAt returns the name of one row's value.
func (f Facet) nameAt(c column.Column, row int, s *column.Scratch) (string, *BadValue) {
	if !f.inBuckets() && !c.Kind.IsText() && math.IsNaN(c.Float(row)) {
		return "", nil
	}
	if !f.inBuckets() {
		return c.Text(row), nil
	}
	defer s.Rewind(s.Used())
	buckets, bad := f.buckets(c.Slice(row, row+1), s)
	if bad != nil {
		bad.Row = row
		return "", bad
	}
	return f.bucketName(buckets[0]), nil
}
