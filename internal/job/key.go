package job

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/lookalike"
	"github.com/assay-eval/assay/source"
)

// joinsByKey reports whether each file is a model. Otherwise a key only gives each row its block.
func (r *Request) joinsByKey() bool {
	if r.Key == "" || r.hasBaseline() {
		return false
	}
	if r.Positives != nil { // The files are then parts of one table.
		return r.PredFiles != nil
	}
	return len(r.Files)+len(r.PredFiles) > 1 || !r.hasIntervals()
}

// keyedModels returns the files that are joined on Key, and the model in each.
// The first file also has all other columns.
func (r *Request) keyedModels() (files []string, models []Model) {
	files = slices.Concat(r.Files, r.PredFiles)
	withModels := files
	if r.firstHasNoModel() && len(files) > 0 {
		withModels = files[1:]
	}
	for i, file := range withModels {
		m := Model{Name: file, Columns: []string{"pred"}}
		if len(r.Pred) == 1 {
			m.Columns = r.Pred[0].Columns
		} else if i < len(r.Pred) {
			m = r.Pred[i]
			others := slices.Concat(r.Pred[:i], r.Pred[i+1:])
			if slices.ContainsFunc(others, func(o Model) bool { return o.Name == m.Name }) {
				m.Name = file
			}
		}
		models = append(models, m)
	}
	return files, models
}

// firstHasNoModel reports whether the first file only gives the labels. It does if its
// scores would be its labels, as when a solution and a submission name their column alike.
func (r *Request) firstHasNoModel() bool {
	label := r.Label
	pred := []string{"pred"}
	if label == nil {
		label = []string{"label"}
	}
	if len(r.Pred) > 0 {
		pred = r.Pred[0].Columns
	}
	return len(r.PredFiles) > 0 || slices.EqualFunc(label, pred, lookalike.SameName)
}

func (r *Request) checkKey() error {
	files, models := r.keyedModels()
	switch {
	case !r.joinsByKey():
		return nil
	case len(files) < 2 || len(r.PredFiles) > 0 && len(r.Files) != 1:
		return errors.New("--key joins files; give one for each model, or one of labels and a --pred-file for each model")
	case len(r.Pred) > 1 && len(r.Pred) != len(models):
		return fmt.Errorf("--key joins %d models, and --pred is given %d times; give it once, or once for each", len(models), len(r.Pred))
	case slices.Contains(files, source.Stdin):
		return errors.New("--key may read a file twice, so not standard input; name a file")
	}
	return nil
}

// readKeyed joins the models of the other files to the rows of the first.
func (r *Request) readKeyed(ctx context.Context, c source.Options, add func(assay.Batch) error) error {
	files, models := r.keyedModels()
	c.Pred = nil
	c.PredFiles = nil
	c.Key = r.Key
	if last := len(c.Columns) - 1; last >= 0 && c.Columns[last] == r.Key { // The join reads it anyway.
		c.Columns = c.Columns[:last]
	}
	if !r.firstHasNoModel() {
		c.Pred = models[0].Columns
		models = models[1:]
	}
	for i, m := range models {
		c.KeyFiles = append(c.KeyFiles, source.KeyFile{Path: files[1+i], Pred: m.Columns, Classes: r.PredIs == string(assay.Class)})
	}
	return r.readFiles(ctx, files[:1], c, add)
}
