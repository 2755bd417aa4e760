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
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
)

// Stdin is the path that stands for standard input.
const Stdin = paths.Stdin

// Options names the columns of each batch. An empty name leaves a column out.
// Where columns have no names they count from 0, and "label" and "pred" are the first two.
type Options struct {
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

// Read gives the rows of the files to add, such as an Evaluator's Add. The first
// batch goes alone; after it, add is called from many goroutines, in no set order,
// unless InOrder is set. A batch is valid until add returns. A path may also be a
// folder, a glob pattern or Stdin. Files that are joined to others are held in memory.
// A file that comes twice is refused, as is the folder of an Iceberg or Hudi table,
// or of a Delta table that has had more than appends.
//
// Of several errors, Read returns the one that comes first in the input. In text
// files, the Row of an [assay.InputError] is the line.
func Read(ctx context.Context, names []string, opt Options, add func(assay.Batch) error) error {
	if err := opt.check(names); err != nil {
		return err
	}
	opt.Numbers = slices.DeleteFunc(slices.Clone(opt.Numbers), func(name string) bool { return slices.Contains(opt.Columns, name) })
	r := &reading{Options: opt, add: add}
	var err error
	r.files, err = r.expand(ctx, names)
	if err != nil {
		return err
	}
	switch {
	case opt.Qrels != "" || opt.Doc != "":
		return r.readRun(ctx)
	case opt.byPosition():
		return r.readWithSideFiles(ctx)
	}
	return scan(ctx, r.files, r.request(), func(order int, block *table.Block) error {
		b, shape, err := r.batch(order, block)
		if err != nil {
			return err
		}
		return r.deliver(b, shape, block, nil)
	})
}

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
	i := slices.Index(all, Stdin)
	switch {
	case i >= 0 && slices.Contains(all[i+1:], Stdin):
		return errors.New(`standard input can be read only once; name "-" once`)
	case o.InputFormat != "" && !slices.Contains(Formats(), o.InputFormat):
		return fmt.Errorf("there is no format %q; choose from %q", o.InputFormat, Formats())
	case o.byPosition() && (o.Qrels != "" || o.Doc != ""):
		return errors.New("rows are joined either by position or by query and document; leave out the files of one kind")
	case o.DropSelf && o.Qrels == "" && (o.Doc == "" || o.Group == ""):
		return errors.New("--drop-self compares the ids of queries and documents; give --qrels, or name their columns with --group and --doc")
	}
	return nil
}

// A reading is one call of Read.
type reading struct {
	Options
	files []paths.File
	add   func(assay.Batch) error

	once  sync.Once
	shape [2][]int // of the first batch
}

// plain returns a request for no columns.
func (r *reading) plain() request {
	req := request{
		Request: table.Request{Threads: r.Threads, Progress: r.Progress, Follow: r.InOrder},
		tempDir: r.TempDir,
		notice:  r.notice,
	}
	if req.Progress == nil {
		req.Progress = func(int64) {}
	}
	if r.InOrder {
		req.Threads = 1
	}
	return req
}

// unseen returns a request for a look at a file that is no part of the reading, and so has no progress or notices.
func (r *reading) unseen() request {
	req := r.plain()
	req.Progress = func(int64) {}
	req.notice = func(string) {}
	return req
}

func (req *request) want(use table.Use, flag string, names ...string) {
	for _, name := range names {
		bare := map[[2]string]string{{"--label", "label"}: "0", {"--pred", "pred"}: "1"}[[2]string{flag, name}]
		if name != "" {
			req.Wants = append(req.Wants, table.Want{Name: name, Use: use, Flag: flag, Bare: bare})
		}
	}
}

func (r *reading) request() request {
	req := r.plain()
	req.format = r.InputFormat
	if r.NoHeader {
		req.Header = table.NoHeader
	}
	if r.TextLabels {
		req.want(table.Text, "--label", r.Label...)
	} else {
		req.want(table.Number, "--label", r.Label...)
	}
	req.want(table.Number, "--pred", r.Pred...)
	req.want(table.Number, "--weight", r.Weight)
	req.want(table.ID, "--group", r.Group)
	req.want(table.Number, "--shows", r.Shows)
	req.want(table.ID, "", r.Columns...)
	req.want(table.Number, "", r.Numbers...)
	return req
}

func export(c column.Column, name string) assay.Column {
	return assay.Column(column.Wrap(c)).Named(name)
}

// batch takes the block's columns in the order of request, and returns the widths of its labels and scores.
func (r *reading) batch(order int, block *table.Block) (b assay.Batch, shape [2][]int, err error) {
	b.Position = assay.Position{File: r.files[order].Name(), Order: order, Row: block.Row}
	columns, want := block.Columns, 0
	take := func(names []string, widths *[]int) (list []assay.Column) {
		for _, name := range names {
			if name == "" {
				continue
			}
			width := 1
			if block.Widths != nil {
				width = block.Widths[want]
			}
			want++
			if widths != nil {
				*widths = append(*widths, width)
			} else if width > 1 {
				err = fmt.Errorf("%s: column %q holds lists, which only labels and scores may; name another column", b.Position.File, name)
			}
			for i, c := range columns[:width] {
				list = append(list, export(c, name))
				if width > 1 {
					list[len(list)-1] = export(c, fmt.Sprintf("%s[%d]", name, i))
				}
			}
			columns = columns[width:]
		}
		return list
	}
	one := func(name string, own column.Column) assay.Column {
		return append(take([]string{name}, nil), export(own, own.Name))[0]
	}
	b.Labels, b.Pred = take(r.Label, &shape[0]), take(r.Pred, &shape[1])
	b.Weight, b.Group, b.Shows = one(r.Weight, block.Weight), one(r.Group, block.Group), one(r.Shows, column.Column{})
	b.Columns = take(slices.Concat(r.Columns, r.Numbers), nil)
	if len(b.Labels) == 1 {
		b.Label, b.Labels = b.Labels[0], nil
	}
	if len(block.Columns) == 0 { // The rows must still be counted.
		b.Keep = slices.Repeat([]bool{true}, block.Len)
	}
	return b, shape, err
}

// deliver adds a batch made from block, and corrects the row of a refusal. If
// the value came from another file, blame says where.
func (r *reading) deliver(b assay.Batch, shape [2][]int, block *table.Block, blame func(bad *assay.InputError, i int)) error {
	r.once.Do(func() {
		r.shape = shape
		if r.Shape != nil {
			r.Shape(shape[0], shape[1])
		}
	})
	if !slices.Equal(shape[0], r.shape[0]) || !slices.Equal(shape[1], r.shape[1]) {
		return &assay.InputError{
			File: b.Position.File,
			Row:  block.Row,
			Problem: fmt.Sprintf(
				"the labels and scores have %v elements from this row on, and %v before; give each row one for every class", shape, r.shape),
		}
	}
	err := r.add(b)
	bad := (*assay.InputError)(nil)
	if errors.As(err, &bad) && bad.Row >= block.Row && bad.Row-block.Row < int64(block.Len) {
		i := int(bad.Row - block.Row)
		bad.Row = block.RowNumber(i)
		if blame != nil {
			blame(bad, i)
		}
	}
	return err
}
