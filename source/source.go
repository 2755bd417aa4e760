// Package source reads prediction files into batches, on many cores.
//
// It reads the [Formats], also compressed, from pipes and from folders, and only
// the columns that are asked for. Columns are matched by name in each file.
package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/join"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/scan"
)

// Stdin is the path that stands for standard input.
const Stdin = paths.Stdin

// Formats lists the values of Options.InputFormat.
func Formats() []string { return scan.Formats() }

type door = inner.Door[table.Sources] //nolint:unused // Package inner reaches it.

// Options names the columns of each batch. An empty name leaves a column out.
// Where columns have no names they count from 0, and "label" and "pred" are the first two.
type Options struct {
	door            //nolint:unused // the same
	Label  []string // several make a multi-label target
	Pred   []string
	Weight string
	Group  string
	Shows  string
	// TextLabels keeps labels in text files as text, which is quicker if they are names.
	TextLabels bool
	// Columns and Numbers go into Batch.Columns. In text files, the first are kept
	// as they are written, and the second are read as numbers, which is quicker.
	Columns, Numbers []string
	// Lists are as Numbers, and may hold lists, whose elements are then named p[0], p[1] and so on.
	Lists []string
	// OfRows are as Columns, but with Qrels may vary within a query. A judged document that was not retrieved gets 0.
	OfRows []string

	// Where, if set, is a filter that add applies. Read may then pass over the row groups and partition
	// folders whose statistics or names rule out every row. Its columns must be among Columns.
	Where assay.Filter

	// InputFormat is one of Formats. Without it, a file's name and first bytes decide.
	InputFormat string
	// NoHeader says that the first line of a table is a row.
	NoHeader bool

	// PredFiles hold the scores, a row for each row of the data. Each gives every
	// column of Pred or, if it has no header, all its columns as one list.
	PredFiles []string
	// GroupFile holds the size of each group of adjacent rows.
	GroupFile string
	// WeightFile holds a weight for each row, or for each group.
	WeightFile string

	// Qrels holds the labels, which are joined to the rows on Group and Doc.
	Qrels string
	// Doc is the column of document ids, which also fill in Batch.DocOrder.
	Doc string
	// MissingQueries says what becomes of a judged query that has no rows:
	// "zero" scores it 0, "skip" leaves it out, and anything else refuses it.
	MissingQueries string
	// DropSelf takes from the run each hit whose document id is its query's id,
	// and leaves the judgements as they are. It needs Qrels, or Group and Doc.
	DropSelf bool
	// Complete says that a document which Qrels lacks is judged, as not relevant.
	Complete bool
	// Depth, if not 0, is the most ranks of a query that are needed. A source that has more may leave them out.
	Depth int
	// Queries holds a row for each query. It gives those of Weight, Columns and Numbers that it has, by Group.
	Queries string

	// Recommended and Relevant name columns of lists of ids, in Parquet or JSON Lines. A row is then a query, with its ranking and
	// its judgements. Grades names a list of the grades of Relevant, which are otherwise 1. Without Group, a query's id is its row's number.
	Recommended, Relevant, Grades string

	// Key is the column on which the scores of KeyFiles are joined to the rows, after those of Pred.
	// Every file must have each key once, and one that has the labels must have the same.
	Key      string
	KeyFiles []KeyFile
	// Positives, if set, takes the place of Label.
	Positives *Positives

	// Memory, if set, caps the pages and batches that are held at once, and the rows that are held
	// to be joined by Key, Positives, Qrels or Doc. It may be an evaluator's.
	Memory *assay.Memory
	// TempDir is the folder for the copy of a pipe that must be read out of order. The default is the system's.
	TempDir string
	// Threads is how many goroutines read; 0 means one for each core.
	Threads int
	// InOrder reads on one goroutine, and passes on rows from a pipe as soon as they come.
	InOrder bool
	// Shape, if set, is told before the first batch how many columns each name of
	// Label and Pred gives, which is more than one for a list. With several
	// PredFiles, preds has the names of one file after another.
	Shape func(labels, preds []int)
	// Notice, if set, is told of what was left out, and of input that may mean
	// something else. Calls do not overlap.
	Notice func(text string)
	// Progress, if set, is told of each further stretch of bytes that is done.
	// Many goroutines call it.
	Progress func(bytes int64)
}

// A KeyFile holds one model's scores, in any order. Its Path may be a folder or a glob pattern, and may be read twice.
type KeyFile struct {
	Path string
	Pred []string
	// Classes says that the model gives classes, and not scores.
	Classes bool
}

// Read gives the rows of the files to add, such as an Evaluator's Add. The first
// batch goes alone; after it, add is called from many goroutines, in no set order,
// unless InOrder is set. A batch is valid until add returns. A path may also be a
// folder, a glob pattern or Stdin, and with package source/s3 may lie in a bucket. Files that are joined by position are held in memory.
// A file that comes twice is refused, as is the folder of an Iceberg or Hudi table,
// or of a Delta table that has had more than appends.
//
// Of several errors, Read returns the one that comes first in the input. In text
// files, the Row of an [assay.InputError] is the line.
func Read(ctx context.Context, names []string, opt Options, add func(assay.Batch) error) error {
	if err := opt.check(names); err != nil {
		return err
	}
	ctx, end := storage.Begin(ctx)
	defer end()
	files, err := opener{&opt}.expand(ctx, names)
	if err != nil {
		return err
	}
	if opt.Relevant != "" {
		files = opt.useLists(files)
	}
	data := opt.data(files, add)
	defer data.Pool.Close()
	read := func(ctx context.Context, data *join.Data) error {
		if opt.Key == "" {
			return opt.readData(ctx, data)
		}
		data.Names.Columns = append(slices.Clip(data.Names.Columns), opt.Key)
		return join.ByKey(ctx, data, strings.Join(names, ", "), opt.keyedFiles(), opt.readData)
	}
	switch {
	case opt.Positives != nil:
		return join.ByPositives(ctx, data, join.Positives(*opt.Positives), read)
	case opt.Queries != "":
		return join.WithQueries(ctx, data, opt.Queries, opt.Qrels != "", func() error { return read(ctx, data) })
	}
	return read(ctx, data)
}

// store returns nil without a cap.
func (o *Options) store() *spill.Store {
	if o.Memory == nil {
		return nil
	}
	return spill.Of(o.Memory, o.Memory.Bytes, o.Memory.TempDir)
}

func (o *Options) data(files []paths.File, add func(assay.Batch) error) *join.Data {
	store := o.store()
	data := &join.Data{
		Opener:  opener{o},
		Files:   files,
		Format:  o.InputFormat,
		Names:   o.names(),
		Notice:  o.notice,
		Sink:    &batch.Sink{Add: add, Shape: o.Shape},
		Pool:    exchange.NewPool(store),
		Threads: store.Threads(parallel.Threads(o.Threads)),
	}
	if o.InOrder {
		data.Threads = 1
	}
	if o.NoHeader {
		data.Header = table.NoHeader
	}
	if !o.joins() {
		data.RulesOut = rulesOut(o.Where, data.Names.Wants())
	}
	return data
}

// readData passes on the data's rows with all that is joined to them, but for the scores of KeyFiles.
func (o *Options) readData(ctx context.Context, data *join.Data) error {
	switch {
	case o.byDocument():
		run := join.Run{Qrels: o.Qrels, Doc: o.Doc, MissingQueries: o.MissingQueries, DropSelf: o.DropSelf, Complete: o.Complete}
		return join.ByDocument(ctx, data, run)
	case o.byPosition():
		sides := join.SideFiles{Preds: o.PredFiles, Groups: o.GroupFile, Weights: o.WeightFile}
		return join.ByPosition(ctx, data, sides)
	}
	return join.Stream(ctx, data)
}

func (o *Options) keyedFiles() []join.KeyedFile {
	silent := *o
	silent.Notice = nil
	var files []join.KeyedFile
	for _, f := range o.KeyFiles {
		files = append(files, join.KeyedFile{Opener: opener{&silent}, Path: f.Path, Pred: f.Pred, Classes: f.Classes})
	}
	return files
}

// rulesOut returns table.Request.RulesOut for a filter, which may be nil.
func rulesOut(where assay.Filter, wants []table.Want) func(func(int) column.Extent) bool {
	if where == nil {
		return nil
	}
	var places []int
	for _, name := range where.Columns() {
		place := slices.IndexFunc(wants, func(w table.Want) bool { return w.Flag == "" && w.Name == name })
		if place < 0 {
			return nil
		}
		places = append(places, place)
	}
	return func(extentOf func(int) column.Extent) bool {
		extents := make([]column.Extent, len(places))
		for i, place := range places {
			extents[i] = extentOf(place)
		}
		return where.RulesOut(extents)
	}
}

// names leaves out of the other lists the columns that are read as they are written.
func (o *Options) names() batch.Names {
	asWritten := func(name string) bool { return slices.Contains(o.Columns, name) }
	return batch.Names{
		Label:      o.Label,
		Pred:       o.Pred,
		Weight:     o.Weight,
		Group:      o.Group,
		Shows:      o.Shows,
		Columns:    o.Columns,
		Numbers:    slices.DeleteFunc(slices.Clone(o.Numbers), asWritten),
		Lists:      slices.DeleteFunc(slices.Clone(o.Lists), asWritten),
		OfRows:     slices.DeleteFunc(slices.Clone(o.OfRows), asWritten),
		TextLabels: o.TextLabels,
	}
}

func (o *Options) joins() bool {
	return o.Key != "" || o.Positives != nil || o.Queries != "" || o.byDocument() || o.byPosition()
}

func (o *Options) byDocument() bool { return o.Qrels != "" || o.Doc != "" }

func (o *Options) notice(text string) {
	if o.Notice != nil {
		o.Notice(text)
	}
}

func (o *Options) byPosition() bool {
	return len(o.PredFiles) > 0 || o.GroupFile != "" || o.WeightFile != ""
}

func (o *Options) check(names []string) error {
	all := slices.Concat(names, o.PredFiles, []string{o.GroupFile, o.WeightFile, o.Qrels})
	if o.Positives != nil {
		all = append(all, o.Positives.Paths...)
	}
	i := slices.Index(all, Stdin)
	switch {
	case i >= 0 && slices.Contains(all[i+1:], Stdin):
		return errors.New(`standard input can be read only once; name "-" once`)
	case o.InputFormat != "" && !slices.Contains(Formats(), o.InputFormat):
		return fmt.Errorf("there is no format %q; choose from %q", o.InputFormat, Formats())
	case o.byPosition() && o.byDocument():
		return errors.New("rows are joined either by position or by query and document; leave out the files of one kind")
	case (o.Key == "") != (len(o.KeyFiles) == 0):
		return errors.New("a join by key needs the column and the files; set both Options.Key and Options.KeyFiles")
	case slices.ContainsFunc(o.KeyFiles, func(f KeyFile) bool { return len(f.Pred) == 0 || f.Path == Stdin }):
		return errors.New("a file that is joined by key gives scores and may be read twice; name its columns, and a path that is not standard input")
	case o.DropSelf && o.Qrels == "" && (o.Doc == "" || o.Group == ""):
		return errors.New("--drop-self compares the ids of queries and documents; give --qrels, or name their columns with --group and --doc")
	}
	return o.checkPositives()
}
