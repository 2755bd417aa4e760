package slicing

import "github.com/assay-eval/assay/internal/column"

// A Coder gives rows the codes of their slices under one slicing, for one worker.
// It remembers the values that it has met, so that a row costs a look in a table.
type Coder struct {
	index      *Index
	generation int64 // of the index, when the tables were filled
	facets     []facetCoder

	// With several facets, each numbers its own values, and the numbers are crossed one facet after another.
	names   [][]string // by facet and number
	crosses []cross    // of each facet but the first with those before it
	code    func(values []string) (uint32, bool)
}

// A cross numbers pairs: the number so far in the high half of a word, and that of one more facet in the low.
type cross struct {
	words wordTable
	pairs []uint64 // by number; the last cross gives codes instead
}

// NewCoder returns one for a slicing.
func (by By) NewCoder(slicing int, x *Index) *Coder {
	facets := by[slicing]
	c := &Coder{index: x, facets: make([]facetCoder, len(facets)), names: make([][]string, len(facets)), crosses: make([]cross, len(facets)-1)}
	c.code = func(values []string) (uint32, bool) { return x.Code(slicing, by.Key(slicing, values)) }
	if len(facets) == 1 {
		c.facets[0] = facetCoder{Facet: facets[0], numberOf: func(name string) (uint32, bool) { return c.code([]string{name}) }}
		return c
	}
	for i, f := range facets {
		c.facets[i] = facetCoder{Facet: f, namesRepeat: true, numberOf: func(name string) (uint32, bool) {
			c.names[i] = append(c.names[i], name)
			return uint32(len(c.names[i]) - 1), true
		}}
	}
	return c
}

func (c *Coder) reset() {
	for i := range c.facets {
		c.facets[i].reset()
		c.names[i] = nil
	}
	for i := range c.crosses {
		c.crosses[i].words.reset()
		c.crosses[i].pairs = nil
	}
}

// Codes returns that of each of some rows, in s. columnOf returns a column by its name.
func (c *Coder) Codes(rows int, columnOf func(name string) column.Column, s *column.Scratch) ([]uint32, *BadValue) {
	if now := c.index.generation.Load(); now != c.generation {
		c.generation = now
		c.reset()
	}
	codes := column.Take[uint32](s, rows)
	defer s.Rewind(s.Used())
	bad := c.fill(codes, columnOf, s)
	if bad != nil {
		c.reset() // Refused rows must not take memory for good.
	}
	return codes, bad
}

func (c *Coder) fill(codes []uint32, columnOf func(name string) column.Column, s *column.Scratch) (first *BadValue) {
	first = c.facets[0].number(codes, columnOf(c.facets[0].Column), s)
	for i := range c.crosses {
		f := &c.facets[i+1]
		numbers := column.Take[uint32](s, len(codes))
		bad := f.number(numbers, columnOf(f.Column), s)
		if bad != nil && (first == nil || bad.Row < first.Row) {
			first = bad
		}
		if first == nil {
			first = c.cross(i, codes, numbers, s)
		}
	}
	return first
}

// cross replaces each row's number so far by that of its pair with the number of one more facet.
func (c *Coder) cross(i int, soFar, numbers []uint32, s *column.Scratch) *BadValue {
	pairs := column.Take[uint64](s, len(soFar))
	for row, number := range numbers {
		pairs[row] = uint64(soFar[row])<<32 | uint64(number)
	}
	own := &c.crosses[i]
	return numberWords(&own.words, soFar, pairs, func(row int) (uint32, *BadValue) {
		if i < len(c.crosses)-1 {
			own.pairs = append(own.pairs, pairs[row])
			return uint32(len(own.pairs) - 1), nil
		}
		code, ok := c.code(c.valuesOf(pairs[row]))
		if !ok {
			return 0, &BadValue{Row: row}
		}
		return code, nil
	})
}

// valuesOf returns the name in each facet of a pair of the last cross.
func (c *Coder) valuesOf(pair uint64) []string {
	values := make([]string, len(c.facets))
	for facet := len(values) - 1; facet > 1; facet-- {
		values[facet] = c.names[facet][uint32(pair)]
		pair = c.crosses[facet-2].pairs[pair>>32]
	}
	values[1] = c.names[1][uint32(pair)]
	values[0] = c.names[0][pair>>32]
	return values
}
