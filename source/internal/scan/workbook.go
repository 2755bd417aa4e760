package scan

import (
	"fmt"
	"io"
	"time"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/csv"
	"github.com/assay-eval/assay/source/internal/text"
	"github.com/assay-eval/assay/source/internal/xlsx"
)

// openWorkbook reads the first sheet that is visible.
func openWorkbook(req Request, file io.ReaderAt, size int64) (table.Reader, error) {
	book, err := xlsx.Open(file, size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.Path, err)
	}
	openSheet := func(sheet xlsx.Sheet) (table.Reader, error) {
		rows, err := book.CSV(sheet)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", req.Path, err)
		}
		return csv.Open(req.Request, text.Input{Stream: rows}, false)
	}
	hasColumns := func(sheet xlsx.Sheet) bool {
		_, err := openSheet(sheet)
		return err == nil
	}
	r, err := openSheet(book.Visible)
	if table.IsAbsent(err) {
		return nil, fmt.Errorf("%w (only the first visible sheet, %s, is read)", err, suggest.Quote(book.Visible.Name))
	}
	if err != nil {
		return nil, err
	}
	if book.Hidden != nil && hasColumns(*book.Hidden) {
		req.Notice(fmt.Sprintf("%s: read the sheet %s, and not the hidden %s before it, which has the columns too; to read that one, unhide it",
			req.Path, suggest.Quote(book.Visible.Name), suggest.Quote(book.Hidden.Name)))
	}
	return withSeconds{r, req.Wants}, nil
}

// withSeconds gives a workbook's dates as seconds since 1970 where numbers are wanted, as the other formats with types do.
type withSeconds struct {
	table.Reader
	wants []table.Want
}

func (w withSeconds) Next(m *table.Memory) (table.Task, error) {
	task, err := w.Reader.Next(m)
	if task == nil {
		return nil, err
	}
	return func(emit func(*table.Block) error) error {
		return task(func(b *table.Block) error {
			for i, want := range w.wants {
				if want.Use == table.Number && len(b.Columns) == len(w.wants) {
					b.Columns[i] = datesAsSeconds(b.Columns[i])
				}
			}
			return emit(b)
		})
	}, err
}

// datesAsSeconds leaves a column as it is unless all its values are dates.
func datesAsSeconds(c column.Column) column.Column {
	if c.Kind != column.String {
		return c
	}
	times := make([]time.Time, c.Len())
	for i, text := range column.As[string](c) {
		var ok bool
		times[i], ok = number.Time(text)
		if !ok && !c.IsMissing(i) {
			return c
		}
	}
	seconds := table.TimesOf(times, table.Number, new(column.Scratch))
	seconds.Missing = c.Missing
	return seconds
}
