package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/metric"
	"github.com/assay-eval/assay/source"
)

// runColumn is added to the rows of several runs. No file can have it.
const runColumn = "\x00run"

// hasRuns reports whether each model has rows of its own, to be paired by query.
func (r *Request) hasRuns() bool {
	if r.Matrix {
		return len(r.Pred) > 1
	}
	if r.Recommended != nil {
		return len(r.Recommended) > 1
	}
	return r.Compare && r.Qrels != "" && len(r.Files) > 1 && len(r.Pred) < 2 && !r.hasBaseline()
}

// isOfLists reports whether each row of the input is a whole query.
func (r *Request) isOfLists() bool { return r.Matrix || r.Complete || r.Recommended != nil }

// runModels names each by its file or its column of lists, unless the request names it.
func (r *Request) runModels() (models []Model) {
	columns := []string{"pred"}
	if len(r.Pred) > 0 {
		columns = r.Pred[0].Columns
	}
	names := r.Recommended
	if names == nil {
		names = r.Files
	}
	if len(r.RunNames) == len(names) {
		names = r.RunNames
	}
	for _, name := range names {
		models = append(models, Model{Name: name, Columns: columns})
	}
	return models
}

// itemColumn returns that of the documents' ids, if a metric counts them.
func (r *Request) itemColumn(cfg assay.Config) string {
	specs, _ := cfg.Specs() // Any fault is reported later.
	if !slices.ContainsFunc(specs, func(s *metric.Spec) bool { return s.Items }) {
		return ""
	}
	if r.Qrels != "" || r.isOfLists() {
		return cmp.Or(r.Doc, "doc")
	}
	return r.Doc
}

// readFiles is source.Read, for which the request's tables are files too.
func (r *Request) readFiles(ctx context.Context, files []string, c source.Options, add func(assay.Batch) error) error {
	inner.Put(&c, r.sources())
	if c.Recommended == "" && r.Recommended != nil {
		c.Recommended = r.Recommended[0]
	}
	return source.Read(ctx, files, c, add)
}

// readRuns joins one after another to the judgements, and marks each row with the number of its run.
func (r *Request) readRuns(ctx context.Context, c source.Options, add func(assay.Batch) error) error {
	if r.Qrels != "" && r.Tables[r.Qrels] == nil && isPipe(ctx, r.Qrels) {
		return Misused(errors.New("the judgements are read once for each run, so not from a pipe; name a file"))
	}
	const filesInRun = 1 << 16
	for run, m := range r.runModels() {
		own, files := c, r.Files
		if r.Recommended != nil {
			own.Recommended = r.Recommended[run]
		} else {
			files = files[run : run+1]
		}
		if c.Notice != nil {
			own.Notice = func(text string) { c.Notice(m.Name + ": " + text) }
		}
		err := r.readFiles(ctx, files, own, func(b assay.Batch) error {
			b.Position.Order += run * filesInRun
			return add(ofRun(b, run))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func isPipe(ctx context.Context, path string) bool {
	files, _, _ := paths.Expand(ctx, []string{path}) // Reading it reports any fault.
	return slices.ContainsFunc(files, func(f paths.File) bool { return f.Size < 0 })
}

func ofRun(b assay.Batch, run int) assay.Batch {
	numbers := slices.Repeat([]uint16{uint16(run)}, b.Len())
	b.Columns = append(slices.Clip(b.Columns), assay.Col(numbers).Named(runColumn))
	return b
}

// mostRuns bounds the time, which grows with their square.
const mostRuns = 1024

func (r *Request) checkRuns() error {
	switch {
	case (r.Recommended == nil) != (r.Relevant == ""):
		return errors.New("lists need both columns; name the ranked ids with --recommended, and the right ones with --relevant")
	case r.Grades != "" && r.Relevant == "":
		return errors.New("--grades are those of a list of ids; name that with --relevant, or for --qrels name the grades with --label")
	case r.hasRuns() && len(r.Models()) > mostRuns:
		return fmt.Errorf("there are %d runs, and the limit is %d; compare some at a time", len(r.Models()), mostRuns)
	case r.JudgedOnly && r.Qrels == "":
		return errors.New("--judged-only drops the documents that have no judgement; name the judgements with --qrels")
	}
	return nil
}

// noteUnjudged tells of each model whose top is much unjudged.
func (r *Request) noteUnjudged(ctx context.Context, report *assay.Report, ev *assay.Evaluator) error {
	const spec, mostUnjudged = "judged@10:ties=average", 0.3
	ranks := slices.ContainsFunc(inner.Of(ev).Plan().Specs, func(s *metric.Spec) bool { return s.Label == metric.Grade })
	if r.Qrels == "" || r.Complete || r.JudgedOnly || !ranks || !inner.Of(ev).Answers([]string{spec}) {
		return nil
	}
	judged, err := ev.ReportOn(ctx, spec)
	if err != nil {
		return err
	}
	var shares []string
	for _, res := range judged.Results {
		if len(res.Slice) > 0 || !(1-res.Value > mostUnjudged) {
			continue
		}
		share := fmt.Sprintf("%.0f%%", 100*(1-res.Value))
		if len(ev.Config().Models) > 1 {
			share += " for " + res.Model
		}
		shares = append(shares, share)
	}
	if shares != nil {
		report.Notices = append(report.Notices, "much of the top 10 has no judgement ("+strings.Join(shares, ", ")+") and counts as not relevant, "+
			"which favours the systems that built the pool; see judged@10, and bpref or --judged-only")
	}
	return nil
}

// runTag returns that of the first line, if it was asked for and there is one run that can be read again.
func (r *Request) runTag(ctx context.Context) (tag string) {
	if !r.Tagged || r.hasRuns() || paths.Size(ctx, r.Files) < 0 {
		return ""
	}
	first := source.Options{Columns: []string{"tag"}, InputFormat: "trec", Threads: 1}
	_ = source.Read(ctx, r.Files, first, func(b assay.Batch) error { // Any other kind of file has none.
		if c := column.Unwrap(b.Columns[0]); c.Len() > 0 {
			tag = strings.Clone(c.Text(0))
		}
		return io.EOF
	})
	return tag
}
