package job

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/source"
)

// keyColumns returns the names in Key, which only for positives may be several.
func (r *Request) keyColumns() (names []string) {
	if r.Positives == nil {
		return []string{r.Key}
	}
	for name := range strings.SplitSeq(r.Key, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

// rowID returns the column that names each row, or "".
func (r *Request) rowID() string {
	if names := r.keyColumns(); len(names) == 1 {
		return names[0]
	}
	return ""
}

// positives returns nil for a request whose rows have their own labels.
func (r *Request) positives() (p *source.Positives, err error) {
	if err := r.checkPositives(); err != nil || r.Positives == nil {
		return nil, err
	}
	p = &source.Positives{Paths: r.Positives, Key: r.keyColumns(), SkipMissing: r.Missing == "skip"}
	if r.Within == "" {
		return p, nil
	}
	p.Time = r.Time
	p.Within, err = clock.ParseLength("within", r.Within)
	if err != nil || r.AsOf == "" {
		return p, err
	}
	asOf, ok := number.TimeAt(column.Of([]string{r.AsOf}), 0)
	if !ok {
		return nil, fmt.Errorf("--as-of cannot be %q; %s", r.AsOf, number.TimeCure)
	}
	p.AsOf = asOf
	return p, nil
}

// ColumnsToAdd is Columns for rows that an evaluator with cfg takes, which has the settings that the request lacks.
func (r *Request) ColumnsToAdd(cfg *assay.Config) (source.Options, error) {
	own := *r
	if cfg.Clock != nil {
		own.Time = cmp.Or(own.Time, cfg.Clock.Column)
	}
	if cfg.SkipMissing {
		own.Missing = "skip"
	}
	if _, err := own.positives(); err != nil {
		return source.Options{}, Misused(err)
	}
	if r.Positives != nil && r.Label != nil {
		return source.Options{}, Misused(r.checkFlags("positives label"))
	}
	return own.Columns(cfg), nil
}

func (r *Request) checkPositives() error {
	switch {
	case r.Within != "" && r.Positives == nil:
		return errors.New("--within is about the rows of --positives; name their file")
	case r.AsOf != "" && r.Within == "":
		return errors.New("--as-of tells which rows' windows have closed; say how long those are with --within")
	case r.Within != "" && r.Time == "":
		return errors.New("--within needs the times of the rows and of the positives; name the column that both have with --time")
	case r.Positives != nil && slices.Contains(r.keyColumns(), ""):
		return errors.New("--positives is joined on a column that both files have; name it with --key, or several as a,b")
	case r.Positives != nil && r.PredFiles != nil && r.rowID() == "":
		return errors.New("--pred-file is joined on one column; give --key one that names each row, or put the scores in the rows' file")
	}
	return nil
}
