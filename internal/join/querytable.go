package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// A queryTable is columns with a row for each query, in memory. Row 0 stands for a query that it lacks.
type queryTable struct {
	lacks   map[string]error // by the name of a column that was looked for
	file    string
	rows    map[string]uint32
	names   []string
	values  []*column.Dictionary
	missing [][]bool
	weight  string // the name of that column, if the table has it
}

// queryKeys are tried in turn, after the data's own name for that column.
var queryKeys = []string{"query", "query_id", "query-id", "qid", "_id"}

// WithQueries calls read, in which data takes from a file those of its named columns that the file has.
// ofRun says that it is joined to judgements.
func WithQueries(ctx context.Context, data *Data, name string, ofRun bool, read func() error) error {
	if data.Names.Group == "" && !ofRun {
		return errors.New("--queries is joined on the query's id; name that column with --group")
	}
	files, err := data.Expand(ctx, name)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(files, func(f paths.File) bool { return f.Size < 0 }) {
		return fmt.Errorf("%s: the columns of --queries are looked for before it is read, so it cannot be a pipe; name a file", name)
	}
	t := &queryTable{file: name, rows: map[string]uint32{}, lacks: map[string]error{}}
	key, err := t.choose(data, files)
	if err != nil {
		return err
	}
	if err := t.read(ctx, data, files, key); err != nil {
		return err
	}
	data.Sink = t.before(data.Sink, data.Notice)
	err = read()
	var absent *table.Absent
	if errors.As(err, &absent) && t.lacks[absent.Want.Name] != nil && files[0].Size > 0 {
		return fmt.Errorf("%w; or of --queries, %w", err, t.lacks[absent.Want.Name])
	}
	return err
}

// choose moves the names that the files have from data to t, and returns that of their key.
func (t *queryTable) choose(data *Data, files []paths.File) (key string, err error) {
	has := func(name string) bool {
		absent := data.Quiet().Probe(Read{Files: files, Wants: table.Wants(table.ID, "", name)})
		if !table.IsAbsent(absent) {
			err = cmp.Or(err, absent)
		}
		t.lacks[name] = absent
		return name != "" && absent == nil
	}
	names := &data.Names
	keys := slices.Concat([]string{cmp.Or(names.Group, queryKeys[0])}, queryKeys)
	key = keys[max(slices.IndexFunc(keys, has), 0)] // If there is none, reading says so of the first.
	takes := func(name string) bool {
		taken := name != "" && name != keys[0] && has(name)
		if taken && !slices.Contains(t.names, name) {
			t.names = append(t.names, name)
		}
		return taken
	}
	names.Columns = slices.DeleteFunc(slices.Clone(names.Columns), takes)
	names.Numbers = slices.DeleteFunc(slices.Clone(names.Numbers), takes)
	if takes(names.Weight) {
		t.weight, names.Weight = names.Weight, ""
	}
	return key, err
}

func (t *queryTable) read(ctx context.Context, o Opener, files []paths.File, key string) error {
	read := Read{Files: files, Wants: slices.Concat(table.Wants(table.ID, "--queries", key), table.Wants(table.ID, "", t.names...))}
	blocks, _, err := hold(ctx, o, read)
	if err != nil {
		return err
	}
	texts := slices.Repeat([][]string{{""}}, len(t.names))
	t.missing = slices.Repeat([][]bool{{true}}, len(t.names))
	for _, b := range blocks {
		if len(b.Columns) != len(read.Wants) {
			return fmt.Errorf("%s: a column holds lists; give one value for each query", t.file)
		}
		for i := range b.Len {
			id := textAt(b.Columns[0], i)
			if id == "" || t.rows[id] != 0 {
				return refuseRow(b.file, &b.Block, i, key, "the id is missing, or an earlier row has it too; give each query one row")
			}
			t.rows[id] = uint32(len(t.rows) + 1)
			for k, c := range b.Columns[1:] {
				texts[k] = append(texts[k], textAt(c, i))
				t.missing[k] = append(t.missing[k], c.IsMissing(i))
			}
		}
	}
	for _, values := range texts {
		t.values = append(t.values, column.NewDictionary(values))
	}
	return nil
}

// before returns a sink that adds the table's columns, and then passes each batch on.
func (t *queryTable) before(next Sink, notice func(string)) Sink {
	var once sync.Once
	return sinkFunc(func(b assay.Batch, shape batch.Shape, block *table.Block, blame batch.Blame) error {
		rows, lacking := t.rowsOf(&b)
		if lacking {
			once.Do(func() { notice(t.file + " lacks some of the queries, whose values in its columns are then missing") })
		}
		b.Columns = slices.Clip(b.Columns)
		for k, name := range t.names {
			c := column.OfCodes(rows, t.values[k])
			c.Missing = make([]bool, len(rows))
			kernel.Pick(c.Missing, t.missing[k], rows)
			b.Columns = append(b.Columns, batch.Named(c, name))
			if name == t.weight {
				b.Weight = batch.Named(c, name)
			}
		}
		return next.Deliver(b, shape, block, func(bad *assay.InputError, i int) {
			if slices.Contains(t.names, bad.Column) {
				bad.Problem = fmt.Sprintf("for query %s in %s, %s", suggest.Quote(textAt(column.Unwrap(b.Group), i)), t.file, bad.Problem)
			} else if blame != nil {
				blame(bad, i)
			}
		})
	})
}

// rowsOf returns the table's row for each of a batch's, and whether it lacks any that is kept.
func (t *queryTable) rowsOf(b *assay.Batch) (rows []uint32, lacking bool) {
	ids := column.Unwrap(b.Group)
	rows = make([]uint32, ids.Len())
	var to int
	for from := 0; from < len(rows); from = to {
		to = sameUntil(ids, from, len(rows))
		row := t.rows[textAt(ids, from)]
		for i := from; i < to; i++ {
			rows[i] = row
		}
		lacking = lacking || row == 0 && (b.Keep == nil || slices.Contains(b.Keep[from:to], true))
	}
	return rows, lacking
}
