package job

import (
	"context"
	"errors"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/source"
)

var errProbed = errors.New("the first batch has come")

// readUnsearched reads the rows without the columns that only --find needs. The search reads those itself.
func (p *pending) readUnsearched(ctx context.Context, rows Rows, columns source.Options) error {
	quiet := columns
	quiet.Shape = nil
	quiet.Notice = nil
	quiet.Progress = nil
	unsliced := p.config
	unsliced.By = nil
	p.again = func(ctx context.Context, searched []string, add func(assay.Batch) error) error {
		own := quiet
		own.Columns = NamedColumns(&unsliced, searched...)
		return rows.Read(ctx, own, add)
	}
	// A column that is not there is refused now, and not after all rows.
	err := p.again(ctx, p.request.Find, func(assay.Batch) error { return errProbed })
	if err != nil && !errors.Is(err, errProbed) {
		return err
	}
	columns.Columns = NamedColumns(&p.config)
	return p.read(ctx, rows, columns)
}
