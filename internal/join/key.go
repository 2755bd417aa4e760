package join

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
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// A Reader gives add the batches of one file in order, after it has told shape of their widths. It may be called again.
type Reader func(ctx context.Context, withLabels bool, shape func(labels, preds []int), add func(assay.Batch) error) error

// A KeyedFile is a file whose batches have the key among their Columns.
type KeyedFile struct {
	Path    string
	Read    Reader
	Preds   int  // how many names of scores are read
	Classes bool // the model gives classes, and not scores
}

// ByKey holds the side files in memory, and gives each row of the first file the scores that they have for its key.
func ByKey(ctx context.Context, key string, first KeyedFile, sides []KeyedFile,
	shape func(labels, preds []int), add func(assay.Batch) error) error {
	var files []*keyed
	var widths []int
	for _, side := range sides {
		k := &keyed{KeyedFile: side, key: key}
		if err := k.load(ctx); err != nil {
			return err
		}
		files = append(files, k)
		widths = append(widths, k.widths...)
	}
	joinedShape := func(labels, preds []int) { shape(labels, slices.Concat(preds, widths)) }
	err := first.Read(ctx, true, joinedShape, func(b assay.Batch) error { return addJoined(b, key, files, add) })
	if err == nil {
		err = checkAllUsed(files, first.Path)
	}
	var elsewhere *keyError
	if errors.As(err, &elsewhere) {
		return elsewhere.locate(ctx)
	}
	return err
}

// A keyed is one model's scores, held to be joined.
type keyed struct {
	KeyedFile
	key        string
	withLabels bool
	rows       map[string]int // by key
	used       []bool
	scores     [][]float64
	classes    [][]string // in place of scores
	narrow     bool       // the scores were float32
	labels     []string   // if the file has them
	names      []string
	widths     []int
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
	if c.IsMissing(i) || !c.Kind.IsText() && math.IsNaN(c.Float(i)) {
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

func unmatched(key, path string) string {
	return fmt.Sprintf("key %s is not in %s; give every file the same rows", suggest.Quote(key), path)
}

// labelAt gives one text to the spellings of a label.
func labelAt(b *assay.Batch, i int) string {
	c := column.Unwrap(b.Label)
	if v, ok := table.FloatAt(c, i); ok {
		return fmt.Sprint(v)
	}
	return strings.TrimSpace(c.Text(i))
}

func (k *keyed) hold(b assay.Batch) error {
	if k.scores == nil {
		k.scores = make([][]float64, len(b.Pred))
		k.classes = make([][]string, len(b.Pred))
		k.narrow = true
		for _, c := range b.Pred {
			k.names = append(k.names, column.Unwrap(c).Name)
		}
	}
	for i := range b.Len() {
		text, err := keyAt(&b, k.key, i)
		if err != nil {
			return err
		}
		if _, twice := k.rows[text]; twice {
			return refusal(&b, i, k.key, repeated(text))
		}
		if err := k.holdScores(&b, i); err != nil {
			return err
		}
		k.rows[strings.Clone(text)] = len(k.rows)
		if b.Label.Len() > 0 {
			k.labels = append(k.labels, unique.Make(labelAt(&b, i)).Value())
		}
	}
	return nil
}

func (k *keyed) holdScores(b *assay.Batch, i int) error {
	for j, pred := range b.Pred {
		c := column.Unwrap(pred)
		if k.Classes {
			k.classes[j] = append(k.classes[j], unique.Make(textAt(c, i)).Value())
			continue
		}
		v, ok := table.FloatAt(c, i)
		if !ok {
			return refusal(b, i, c.Name, "score "+suggest.Quote(c.Text(i))+
				" is not a number that a float64 holds; correct it, or if the column holds predicted classes, say --pred-is class")
		}
		k.scores[j] = append(k.scores[j], v)
		k.narrow = k.narrow && c.Kind == column.Float32
	}
	return nil
}

func (k *keyed) read(ctx context.Context, add func(assay.Batch) error) error {
	return k.Read(ctx, k.withLabels, func(_, preds []int) { k.widths = preds }, add)
}

// load reads the file, with its labels if it has them, so that those can be held to the first file's.
func (k *keyed) load(ctx context.Context) error {
	k.rows = map[string]int{}
	k.withLabels = true
	err := k.read(ctx, k.hold)
	var absent *table.Absent
	if errors.As(err, &absent) && absent.Want.Flag == "--label" && len(k.rows) == 0 {
		k.withLabels = false
		err = k.read(ctx, k.hold)
	}
	if err != nil {
		return err
	}
	k.used = make([]bool, len(k.rows))
	if k.widths == nil { // It has no rows.
		k.widths = slices.Repeat([]int{1}, k.Preds)
	}
	return nil
}

// locate reads the file again, to say where a key's row is.
func (e *keyError) locate(ctx context.Context) error {
	err := e.file.read(ctx, func(b assay.Batch) error {
		for i := range b.Len() {
			if key, _ := keyAt(&b, e.file.key, i); key == e.key {
				return refusal(&b, i, e.column, e.problem)
			}
		}
		return nil
	})
	return cmp.Or(err, fmt.Errorf("%s: %s", e.file.Path, e.problem))
}

// join appends the file's scores to a batch of the first file.
func (k *keyed) join(b *assay.Batch, key string) error {
	rows := make([]uint32, b.Len())
	for i := range rows {
		text, err := keyAt(b, key, i)
		if err != nil {
			return err
		}
		row, found := k.rows[text]
		switch {
		case !found:
			return refusal(b, i, key, unmatched(text, k.Path))
		case k.used[row]:
			return refusal(b, i, key, repeated(text))
		case k.labels != nil && b.Label.Len() > 0 && k.labels[row] != labelAt(b, i):
			problem := fmt.Sprintf("key %s has the label %s here and %s in %s; give every file the same rows",
				suggest.Quote(text), labelAt(b, i), k.labels[row], k.Path)
			return refusal(b, i, column.Unwrap(b.Label).Name, problem)
		}
		rows[i] = uint32(row)
		k.used[row] = true
	}
	var scratch column.Scratch
	for j, name := range k.names {
		b.Pred = append(b.Pred, batch.Named(k.pick(j, rows, &scratch), mark(k.Path, name)))
	}
	return nil
}

// pick returns some rows of one of the model's columns.
func (k *keyed) pick(j int, rows []uint32, scratch *column.Scratch) column.Column {
	if k.Classes {
		return scratch.Pick(column.Of(k.classes[j]), rows)
	}
	wide := scratch.Pick(column.Of(k.scores[j]), rows)
	if !k.narrow {
		return wide
	}
	narrow := scratch.Column(column.Float32, len(rows))
	kernel.Narrow(column.As[float32](narrow), column.As[float64](wide))
	return narrow
}

// checkAllUsed refuses the earliest row of a side file whose key the first file lacks.
func checkAllUsed(files []*keyed, first string) error {
	for _, k := range files {
		unused := slices.Index(k.used, false)
		if unused < 0 {
			continue
		}
		for key, row := range k.rows {
			if row == unused {
				return &keyError{k, key, k.key, unmatched(key, first)}
			}
		}
	}
	return nil
}

// addJoined adds a batch with the scores of every side file, and traces a refusal of one of those.
func addJoined(b assay.Batch, key string, files []*keyed, add func(assay.Batch) error) error {
	for _, k := range files {
		if err := k.join(&b, key); err != nil {
			return err
		}
	}
	err := add(b)
	var bad *assay.InputError
	if !errors.As(err, &bad) {
		return err
	}
	path, name := unmark(bad.Column)
	i := slices.IndexFunc(files, func(k *keyed) bool { return k.Path == path })
	if i < 0 || name == "" {
		return err
	}
	text, _ := keyAt(&b, key, int(bad.Row-b.Position.Row)) // It has been joined, so it is there.
	return &keyError{files[i], strings.Clone(text), name, bad.Problem}
}
