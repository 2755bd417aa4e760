// Package pergroup puts the values of groups in the order of their ids, within the memory cap.
package pergroup

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/spill"
)

// A Column is one metric for one model.
type Column struct {
	Metric, Model string
	// Difference says that it is one model's values less those of the first.
	Difference bool
}

// A Table is the values of groups, as sorted stretches in memory or on disk.
type Table struct {
	differences [][2]int // of the last Columns, which are not stored: the two that each comes from
	Columns     []Column

	store     *spill.Store
	threads   int
	mu        sync.Mutex
	stretches []*stretch
}

// New returns an empty table.
func New(columns []Column, store *spill.Store, threads int) *Table {
	return &Table{Columns: columns, store: store, threads: threads}
}

// A stretch is records by rising id, in pages that hold whole ones.
type stretch struct {
	columns []int  // of the table, for each value of a record
	data    []byte // nil if it is on disk
	disk    *spill.Block
	ends    []int // of each page
}

// pageBytes is what a stretch on disk takes in memory while it is read.
const pageBytes = 16 << 10

const cachedBytes = 512 << 10

// A Part takes one worker's values for some of a table's columns.
type Part struct {
	table   *Table
	columns []int
	room    int
	flushed int // bytes so far

	records []byte
	items   []radix.Item // the rank of each record, and where it starts
	sorter  radix.Sorter
}

// Part returns one that holds about room bytes at most. Each group may come once in any number of parts.
func (t *Table) Part(columns []int, room int64) *Part {
	const perByte = 6 // The records are copied, and each has an item that is too; and slices grow ahead.
	return &Part{table: t, columns: columns, room: int(max(room/perByte, 4*pageBytes))}
}

// Add takes a group's values.
func (p *Part) Add(id []byte, values []float64) {
	key := rankOf(id)
	p.items = append(p.items, radix.Item{Key: key, Row: len(p.records)})
	if cap(p.records)-len(p.records) < headBytes+len(id)+8*len(values) { // Doubling wastes less than append does.
		p.records = slices.Grow(p.records, len(p.records))
		p.items = slices.Grow(p.items, len(p.items))
	}
	p.records = appendRecord(p.records, key, id, values)
	// A stretch is quickest to sort in cache, but each takes a page while they are merged. So they grow with the table.
	if len(p.records) >= min(p.room, cachedBytes+p.flushed/16) {
		p.Flush()
	}
}

// Flush hands the values so far to the table.
func (p *Part) Flush() {
	if len(p.items) == 0 {
		return
	}
	p.sorter.Sort(p.items)
	p.orderTiers(p.items, 0)
	s := &stretch{columns: p.columns, data: make([]byte, 0, len(p.records))}
	pageStart := 0
	for _, it := range p.items {
		if len(s.data)-pageStart >= pageBytes {
			pageStart = len(s.data)
			s.ends = append(s.ends, pageStart)
		}
		r := record(p.records[it.Row:])
		s.data = append(s.data, r[:r.size(len(p.columns))]...)
	}
	s.ends = append(s.ends, len(s.data))
	p.flushed += len(s.data)
	p.records, p.items = p.records[:0], p.items[:0]
	p.table.keep(s)
}

// orderTiers sorts the items that share a key by their ids, which agree in their first known bytes.
func (p *Part) orderTiers(items []radix.Item, known int) {
	const fewItems, longestPrefix = 16, 64
	idOf := func(it radix.Item) []byte { return record(p.records[it.Row:]).id() }
	for tier := range radix.Tiers(items) {
		switch {
		case len(tier) == 1:
			continue
		case len(tier) <= fewItems || known >= longestPrefix:
			slices.SortFunc(tier, func(a, b radix.Item) int { return bytes.Compare(idOf(a), idOf(b)) })
			continue
		}
		for i, it := range tier {
			id := idOf(it)
			var next [8]byte
			copy(next[:], id[min(known, len(id)):])
			tier[i].Key = binary.BigEndian.Uint64(next[:])
		}
		p.sorter.Sort(tier)
		p.orderTiers(tier, known+8)
	}
}

// keep moves a stretch to disk if the cap has no room for it.
func (t *Table) keep(s *stretch) {
	if t.store.Reserve(len(s.data)) {
		spill.ReleaseWith(t.store, s, len(s.data))
	} else {
		s.disk = t.store.Write(s.data)
	}
	if s.disk != nil {
		s.data = nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stretches = append(t.stretches, s)
}

// AddDifferences adds a column for each that is not the first of its metric. No more rows may be added.
func (t *Table) AddDifferences() {
	for i, c := range slices.Clone(t.Columns) {
		first := slices.IndexFunc(t.Columns, func(other Column) bool { return other.Metric == c.Metric })
		if first != i {
			t.Columns = append(t.Columns, Column{Metric: c.Metric, Model: c.Model + " - " + t.Columns[first].Model, Difference: true})
			t.differences = append(t.differences, [2]int{i, first})
		}
	}
}

// fillDifferences sets the last columns of a block.
func (t *Table) fillDifferences(b Block) {
	stored := len(t.Columns) - len(t.differences)
	for k, pair := range t.differences {
		kernel.AddScaled(b.Values[stored+k], b.Values[pair[0]], b.Values[pair[1]], -1)
	}
}
