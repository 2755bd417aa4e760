package parquet

import "github.com/assay-eval/assay/internal/table"

// announceReads tells a file that wants to know which bytes will be read: the wanted columns of the row groups that are not ruled out.
func (r *Reader) announceReads() {
	remote, ok := r.file.(table.Planned)
	if !ok {
		return
	}
	parts := make([][]table.Span, len(r.plans))
	for i := range parts {
		if !r.plans[i].ruledOut {
			parts[i] = r.spansOf(&r.meta.RowGroups[i])
		}
	}
	remote.Plan(parts)
}

func (r *Reader) spansOf(group *rowGroup) (spans []table.Span) {
	for _, l := range r.storedLeaves() {
		span, inFile := group.Columns[l.index].span(r.size)
		if inFile { // Otherwise reading it will say so.
			spans = append(spans, span)
		}
	}
	return spans
}

// announceRead tells such a file once the tasks of a row group have all ended.
func (r *Reader) announceRead(group int, rows int64) {
	remote, ok := r.file.(table.Planned)
	if !ok {
		return
	}
	read := r.plans[group].rowsRead.Add(rows)
	if read == r.meta.RowGroups[group].NumRows {
		remote.Done(group)
	}
}

// storedLeaves returns the wanted columns, and the fields of those that are vectors.
func (r *Reader) storedLeaves() (leaves []*leaf) {
	for _, l := range r.leaves {
		leaves = append(leaves, l)
		for i := range l.vectorFields {
			leaves = append(leaves, &l.vectorFields[i])
		}
	}
	return leaves
}

// span returns where a chunk's pages lie, and whether that is inside a file of some size.
func (c *columnChunk) span(size int64) (_ table.Span, inFile bool) {
	m := &c.MetaData
	start := m.DataPageOffset
	if m.DictionaryPageOffset > 0 && m.DictionaryPageOffset < start {
		start = m.DictionaryPageOffset
	}
	inFile = start >= int64(len(Magic)) && start <= size && m.TotalCompressedSize >= 0 && m.TotalCompressedSize <= size-start
	return table.Span{From: start, To: start + m.TotalCompressedSize}, inFile
}
