package main

import (
	"cmp"
	"context"
	"io"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/assay-eval/assay/internal/groupfile"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/pergroup"
	"github.com/assay-eval/assay/internal/replace"
	"github.com/assay-eval/assay/internal/saved"
)

// pendingSave is the state that the command is saving, so that a failure can say how far it got.
var pendingSave atomic.Pointer[replace.Pending]

// sideFiles writes those of --per-group and --save while the report is worked out, since much of their time is the disk's.
type sideFiles struct {
	*outputFlags
	idTitle string

	writing sync.WaitGroup
	err     error
	table   *replace.Pending // of --per-group
}

// start begins to write them. finish must follow.
func (f *sideFiles) start(ctx context.Context, state saved.State) error {
	var groups *pergroup.Table
	if f.perGroup != "" {
		var err error
		groups, err = inner.Of(state.Evaluator).GroupTable(ctx) // It needs the same share of the cap as the report.
		if err != nil {
			return err
		}
	}
	f.writing.Go(func() {
		f.err = parallel.Guard(func() error {
			if err := f.prepareGroups(ctx, groups); err != nil {
				return err
			}
			return f.prepareState(ctx, state)
		})
	})
	return nil
}

func (f *sideFiles) prepareGroups(ctx context.Context, groups *pergroup.Table) (err error) {
	if groups == nil {
		return nil
	}
	rows := groupfile.Rows{ID: f.idTitle, Columns: groups.Columns}
	rows.Read = func(visit func(pergroup.Block) error) error { return groups.Read(ctx, visit) }
	write := rows.WriteCSV
	ext := strings.ToLower(filepath.Ext(f.perGroup))
	if ext == ".parquet" || ext == ".pq" {
		write = rows.WriteParquet
	}
	f.table, err = replace.Prepare(ctx, f.perGroup, write)
	return err
}

// prepareState leaves the file as it is. The state may replace one that a second try would
// need, so write puts it in place once nothing else can fail.
func (f *sideFiles) prepareState(ctx context.Context, state saved.State) error {
	if f.save == "" {
		return nil
	}
	signal.Ignore(syscall.SIGPIPE) // It would end the command without a word.
	pending, err := replace.Prepare(ctx, f.save, func(w io.Writer) error {
		_, err := state.WriteTo(w)
		return err
	})
	pendingSave.Store(pending)
	return err
}

// finish waits for the files, given what came of the report, and puts the groups' in place if all is well.
func (f *sideFiles) finish(reportErr error) error {
	f.writing.Wait()
	err := cmp.Or(reportErr, f.err)
	if err != nil || f.table == nil {
		return err
	}
	return f.table.Commit()
}
