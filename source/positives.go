package source

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay-eval/assay/internal/join"
)

// Positives gives the rows their labels from a table of events, such as clicks: 1 if a row's key is there, and else 0.
// Any named column that is called "label" gets them too. Notices count the events that are repeated, or match no row.
type Positives struct {
	// Paths are files, folders or globs.
	Paths []string
	// Key names the columns that both tables have.
	Key []string
	// Time, if set, names another. An event then counts only from its row's time to Within after that, both included.
	Time   string
	Within time.Duration
	// AsOf is the time up to which the events are complete, by default that of the last. Rows whose window ends later are left out.
	AsOf time.Time
	// SkipMissing drops the events that lack a key or a time, which are otherwise an error. A row that lacks one has a missing label.
	SkipMissing bool
}

func (o *Options) checkPositives() error {
	p := o.Positives
	switch {
	case p == nil:
		return nil
	case len(p.Paths) == 0 || len(p.Key) == 0 || slices.Contains(p.Key, ""):
		return errors.New("--positives is joined on a column that both files have; name it with --key, or several as a,b")
	case len(p.Key) > join.MaxKeys:
		return fmt.Errorf("--key names more than the limit of %d columns; name fewer", join.MaxKeys)
	case p.Within < 0 || p.Time == "" && (p.Within != 0 || !p.AsOf.IsZero()):
		return errors.New("a window of positives needs Positives.Time, and a Within of at least 0")
	case o.byDocument() || o.Queries != "" || o.Relevant != "":
		return errors.New("labels come either from positives or from judgements; leave one out")
	}
	return nil
}
