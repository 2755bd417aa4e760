package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unique"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source"
)

// keyedModels returns the files that are joined on Key, and the model in each.
// The first file also has all other columns.
func (r *Request) keyedModels() (files []string, models []Model) {
	files = slices.Concat(r.Files, r.PredFiles)
	withModels := files
	if r.firstHasNoModel() && len(files) > 0 {
		withModels = files[1:]
	}
	for i, file := range withModels {
		m := Model{file, []string{"pred"}}
		if len(r.Pred) == 1 {
			m.Columns = r.Pred[0].Columns
		} else if i < len(r.Pred) {
			m = r.Pred[i]
			if slices.ContainsFunc(slices.Concat(r.Pred[:i], r.Pred[i+1:]), func(o Model) bool { return o.Name == m.Name }) {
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
	return len(r.PredFiles) > 0 || slices.EqualFunc(label, pred, sameName)
}

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

func (r *Request) checkKey() error {
	files, models := r.keyedModels()
	switch {
	case r.Key == "":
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

// A keyed is a file of one model's scores, held to be joined.
type keyed struct {
	path    string
	columns source.Options
	rows    map[string]int
	used    []bool
	scores  [][]float64
	classes bool // the model gives those, which are held as texts
	texts   [][]string
	narrow  bool     // they were float32
	labels  []string // if the file has them
	names   []string
	widths  []int
}

// A keyError is about the row of a file that has a key.
type keyError struct {
	file                 *keyed
	key, column, problem string
}

func (e *keyError) Error() string { return e.problem }

// keyAt returns a row's key, or refuses a missing one.
func keyAt(b *assay.Batch, name string, i int) (string, error) {
	named, _ := b.Column(name) // It was asked for.
	c := column.Unwrap(named)
	if c.IsMissing(i) || c.Kind != column.String && math.IsNaN(c.Float(i)) {
		return "", refusal(b, i, name, "the key is missing; fill it in")
	}
	return c.Text(i), nil
}

func refusal(b *assay.Batch, i int, name, problem string) error {
	return &assay.InputError{File: b.Position.File, Row: b.Position.Row + int64(i), Column: name, Problem: problem}
}

func repeated(key string) string {
	return "key " + suggest.Quote(key) + " comes twice; give each row a key of its own"
}

// labelAt gives one text to the spellings of a label.
func labelAt(b *assay.Batch, i int) string {
	c := column.Unwrap(b.Label)
	if v, ok := table.FloatAt(c, i); ok {
		return fmt.Sprint(v)
	}
	return strings.TrimSpace(c.Text(i))
}

// classAt returns "" for a missing class.
func classAt(c column.Column, i int) string {
	if c.IsMissing(i) {
		return ""
	}
	return unique.Make(c.Text(i)).Value()
}

func (k *keyed) hold(b assay.Batch) error {
	key := k.columns.Columns[0]
	if k.scores == nil {
		k.scores = make([][]float64, len(b.Pred))
		k.texts = make([][]string, len(b.Pred))
		k.narrow = true
		for _, c := range b.Pred {
			k.names = append(k.names, column.Unwrap(c).Name)
		}
	}
	for i := range b.Len() {
		text, err := keyAt(&b, key, i)
		_, twice := k.rows[text]
		if err == nil && twice {
			err = refusal(&b, i, key, repeated(text))
		}
		for j := 0; j < len(b.Pred) && err == nil; j++ {
			c := column.Unwrap(b.Pred[j])
			if k.classes {
				k.texts[j] = append(k.texts[j], classAt(c, i))
				continue
			}
			v, ok := table.FloatAt(c, i)
			k.scores[j] = append(k.scores[j], v)
			k.narrow = k.narrow && c.Kind == column.Float32
			if !ok {
				err = refusal(&b, i, c.Name, "score "+suggest.Quote(c.Text(i))+" is not a number that a float64 holds; correct it, or if the column holds predicted classes, say --pred-is class")
			}
		}
		if err != nil {
			return err
		}
		k.rows[strings.Clone(text)] = len(k.rows)
		if b.Label.Len() > 0 {
			k.labels = append(k.labels, unique.Make(labelAt(&b, i)).Value())
		}
	}
	return nil
}

func (k *keyed) read(ctx context.Context, add func(assay.Batch) error) error {
	return source.Read(ctx, []string{k.path}, k.columns, add)
}

// load reads the file, with its labels if it has them, so that those can be held to the first file's.
func (k *keyed) load(ctx context.Context) error {
	k.rows = map[string]int{}
	k.columns.Shape = func(_, preds []int) { k.widths = preds }
	err := k.read(ctx, k.hold)
	absent := (*table.Absent)(nil)
	if errors.As(err, &absent) && absent.Want.Flag == "--label" && len(k.rows) == 0 {
		k.columns.Label = nil
		err = k.read(ctx, k.hold)
	}
	k.used = make([]bool, len(k.rows))
	return err
}

// locate reads the file again, to say where a key's row is.
func (e *keyError) locate(ctx context.Context) error {
	err := e.file.read(ctx, func(b assay.Batch) error {
		for i := range b.Len() {
			if key, _ := keyAt(&b, e.file.columns.Columns[0], i); key == e.key {
				return refusal(&b, i, e.column, e.problem)
			}
		}
		return nil
	})
	return cmp.Or(err, fmt.Errorf("%s: %s", e.file.path, e.problem))
}

// join appends the file's scores to a batch of the first file.
func (k *keyed) join(b *assay.Batch, key string) error {
	rows := make([]uint32, b.Len())
	for i := range rows {
		text, err := keyAt(b, key, i)
		row, found := k.rows[text]
		switch {
		case err != nil:
			return err
		case !found:
			return refusal(b, i, key, fmt.Sprintf("key %s is not in %s; give every file the same rows", suggest.Quote(text), k.path))
		case k.used[row]:
			return refusal(b, i, key, repeated(text))
		case k.labels != nil && b.Label.Len() > 0 && k.labels[row] != labelAt(b, i):
			return refusal(b, i, column.Unwrap(b.Label).Name, fmt.Sprintf("key %s has the label %s here and %s in %s; give every file the same rows",
				suggest.Quote(text), labelAt(b, i), k.labels[row], k.path))
		}
		rows[i], k.used[row] = uint32(row), true
	}
	var scratch column.Scratch
	for j, name := range k.names {
		b.Pred = append(b.Pred, assay.Column(column.Wrap(k.pick(j, rows, &scratch))).Named(k.path+"\x00"+name))
	}
	return nil
}

// pick returns some rows of one of the model's columns.
func (k *keyed) pick(j int, rows []uint32, scratch *column.Scratch) column.Column {
	if k.classes {
		return scratch.Pick(column.Of(k.texts[j]), rows)
	}
	wide := scratch.Pick(column.Of(k.scores[j]), rows)
	if !k.narrow {
		return wide
	}
	narrow := scratch.Column(column.Float32, len(rows))
	kernel.Narrow(column.As[float32](narrow), column.As[float64](wide))
	return narrow
}

// readKeyed holds every file but the first in memory, and joins them to it.
func (r *Request) readKeyed(ctx context.Context, c source.Options, add func(assay.Batch) error) error {
	files, models := r.keyedModels()
	c.Pred = nil
	c.PredFiles = nil
	c.InOrder = true
	if !r.firstHasNoModel() {
		c.Pred, models = models[0].Columns, models[1:]
	}
	var held []*keyed
	var widths []int
	for i, m := range models {
		k := &keyed{path: files[1+i], columns: source.Options{
			Pred:        m.Columns,
			Columns:     []string{r.Key},
			TextLabels:  c.TextLabels,
			InputFormat: c.InputFormat,
			NoHeader:    c.NoHeader,
			TempDir:     c.TempDir,
			Progress:    c.Progress,
			InOrder:     true,
		}}
		k.classes = r.PredIs == string(assay.Class)
		if len(c.Label) == 1 && !slices.ContainsFunc(m.Columns, func(name string) bool { return sameName(name, c.Label[0]) }) {
			k.columns.Label = c.Label
		}
		if err := k.load(ctx); err != nil {
			return err
		}
		held = append(held, k)
		widths = append(widths, k.widths...)
		if k.widths == nil { // It has no rows.
			widths = append(widths, slices.Repeat([]int{1}, len(m.Columns))...)
		}
	}
	shape := c.Shape
	c.Columns, c.Shape = append(slices.Clip(c.Columns), r.Key), func(labels, preds []int) { shape(labels, slices.Concat(preds, widths)) }
	err := source.Read(ctx, files[:1], c, func(b assay.Batch) error { return addJoined(b, r.Key, held, add) })
	for _, k := range held {
		row := slices.Index(k.used, false)
		if err == nil && row >= 0 {
			for key, own := range k.rows {
				if own == row {
					err = &keyError{k, key, r.Key, fmt.Sprintf("key %s is not in %s; give every file the same rows", suggest.Quote(key), files[0])}
				}
			}
		}
	}
	if elsewhere := (*keyError)(nil); errors.As(err, &elsewhere) {
		return elsewhere.locate(ctx)
	}
	return err
}

func addJoined(b assay.Batch, key string, held []*keyed, add func(assay.Batch) error) error {
	for _, k := range held {
		if err := k.join(&b, key); err != nil {
			return err
		}
	}
	err := add(b)
	if bad := (*assay.InputError)(nil); errors.As(err, &bad) {
		path, name, _ := strings.Cut(bad.Column, "\x00")
		i := slices.IndexFunc(held, func(k *keyed) bool { return k.path == path })
		if i >= 0 && name != "" {
			text, _ := keyAt(&b, key, int(bad.Row-b.Position.Row))
			return &keyError{held[i], strings.Clone(text), name, bad.Problem}
		}
	}
	return err
}
