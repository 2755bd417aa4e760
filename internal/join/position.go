package join

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// SideFiles are a trainer's files, whose lines go with the data's rows or groups in order.
type SideFiles struct {
	Preds           []string
	Groups, Weights string
}

// A positionJoin matches the data's rows with those of its side files.
type positionJoin struct {
	*Data
	sideFiles SideFiles

	blocks  []*held
	rows    int
	batches []assay.Batch // of blocks
	shapes  []batch.Shape

	sides      sideColumns // the scores, and then any weights
	scores     int         // how many of sides
	widths     []int       // of each name of scores, file by file
	groups     []int       // by row, numbered from 0
	groupCount int
}

// ByPosition reads the data, and gives its rows the scores, groups and weights of the side files.
func ByPosition(ctx context.Context, data *Data, files SideFiles) error {
	j := &positionJoin{Data: data, sideFiles: files}
	if err := j.holdData(ctx); err != nil {
		return err
	}
	if err := j.readScores(ctx); err != nil {
		return err
	}
	if files.Groups != "" {
		if err := j.readGroups(ctx); err != nil {
			return err
		}
	}
	if files.Weights != "" {
		if err := j.readWeights(ctx); err != nil {
			return err
		}
	}
	for i := range j.blocks {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := j.deliver(i); err != nil {
			return err
		}
	}
	return nil
}

func (j *positionJoin) holdData(ctx context.Context) (err error) {
	names := j.Names
	if len(j.sideFiles.Preds) > 0 {
		names.Pred = nil
	}
	read := j.Read()
	read.Wants = names.Wants()
	read.Header = cmp.Or(read.Header, table.UnlessNumbers)
	j.blocks, j.rows, err = hold(ctx, j, read)
	if err != nil {
		return err
	}
	for _, h := range j.blocks {
		b, shape, err := h.batch(read.Wants)
		if err != nil {
			return err
		}
		j.batches = append(j.batches, b)
		j.shapes = append(j.shapes, shape)
	}
	return nil
}

func (j *positionJoin) readScores(ctx context.Context) error {
	if len(j.Names.Pred) == 0 {
		return nil
	}
	for _, path := range j.sideFiles.Preds {
		columns, widths, err := j.readSide(ctx, path, "--pred", j.Names.Pred)
		if err != nil {
			return err
		}
		if n := len(columns[0].values); n != j.rows {
			return fmt.Errorf("%s has %d rows of scores and %s has %d rows; give the predictions for that data, a line for each row",
				path, n, j.name(), j.rows)
		}
		j.noticeOtherOrder(ctx, path)
		j.sides = append(j.sides, columns...)
		j.widths = append(j.widths, widths...)
	}
	j.scores = len(j.sides)
	return nil
}

// deliver passes on block i with its joined columns.
func (j *positionJoin) deliver(i int) error {
	h := j.blocks[i]
	b := j.batches[i]
	for k := range j.scores {
		b.Pred = append(b.Pred, j.sides.cut(k, h))
	}
	if j.sideFiles.Weights != "" {
		b.Weight = j.sides.cut(j.scores, h)
	}
	if j.sideFiles.Groups != "" {
		b.Group = assay.Col(j.groups[h.first:][:h.Len])
	}
	shape := j.shapes[i]
	shape.Preds = append(shape.Preds, j.widths...)
	return j.Sink.Deliver(b, shape, &h.Block, j.sides.blame(h))
}

// readSide reads the named columns of a file with a header, or all those of one without.
func (j *positionJoin) readSide(ctx context.Context, path, flag string, names []string) (columns sideColumns, widths []int, err error) {
	wants := table.Wants(table.Number, flag, names...)
	wants[0].Bare = ""
	if len(names) == 1 && strings.Trim(names[0], "0123456789") != "" {
		wants[0].Bare = table.All
	}
	// The rows before a failure may hold an earlier error.
	blocks, readErr := holdPath(ctx, j, path, Read{Wants: wants, Header: table.UnlessNumbers})
	widths = slices.Repeat([]int{1}, len(names))
	if len(blocks) > 0 && blocks[0].Widths != nil {
		widths = blocks[0].Widths
	}
	for i, name := range names {
		for k := range widths[i] {
			columns = append(columns, &sideColumn{name: batch.ElementName(name, k, widths[i]), blocks: blocks})
		}
	}
	for _, h := range blocks {
		if len(h.Columns) != len(columns) {
			problem := fmt.Sprintf("the row has %d values and the first %d; give each row as many", len(h.Columns), len(columns))
			return nil, nil, h.refuse(0, "", problem)
		}
		for k, c := range columns {
			values, err := h.floats(k, c.name)
			if err != nil {
				return nil, nil, err
			}
			c.values = append(c.values, values...)
		}
	}
	return columns, widths, readErr
}

// readList reads a file with one number to a line.
func (j *positionJoin) readList(ctx context.Context, path, flag, name string) (*sideColumn, error) {
	columns, _, err := j.readSide(ctx, path, flag, []string{name})
	if err != nil {
		return nil, err
	}
	if len(columns) != 1 {
		return nil, fmt.Errorf("%s: a line has %d numbers; write one %s to a line", path, len(columns), name)
	}
	return columns[0], nil
}

// readGroups numbers each row's group by the sizes in the group file.
func (j *positionJoin) readGroups(ctx context.Context) error {
	sizes, err := j.readList(ctx, j.sideFiles.Groups, "--group-file", "size")
	if err != nil {
		return err
	}
	total := 0.0
	for i, size := range sizes.values {
		total += size
		if !(size >= 0) || size != math.Trunc(size) {
			return sizes.refuse(i, fmt.Sprintf("%v is not a count of rows; write each group's size, not its id", size))
		}
	}
	if total != float64(j.rows) {
		return fmt.Errorf("the sizes in %s add up to %.0f and %s has %d rows; give the group file of that data",
			j.sideFiles.Groups, total, j.name(), j.rows)
	}
	for group, size := range sizes.values {
		j.groups = append(j.groups, slices.Repeat([]int{group}, int(size))...)
	}
	j.groupCount = len(sizes.values)
	return nil
}

// numberOwnGroups numbers each row's group by the data's own ids, if it has any, as they first appear.
func (j *positionJoin) numberOwnGroups() {
	numbers := map[string]int{}
	for _, b := range j.batches {
		ids := column.Unwrap(b.Group)
		for i := range ids.Len() {
			id := ids.Text(i)
			if _, seen := numbers[id]; !seen {
				numbers[id] = len(numbers)
			}
			j.groups = append(j.groups, numbers[id])
		}
	}
	j.groupCount = len(numbers)
}

// readWeights adds a weight for each row to the sides, from a file with one for each row or for each group.
func (j *positionJoin) readWeights(ctx context.Context) error {
	c, err := j.readList(ctx, j.sideFiles.Weights, "--weight-file", "weight")
	if err != nil {
		return err
	}
	j.sides = append(j.sides, c)
	if len(c.values) == j.rows {
		return nil
	}
	if j.sideFiles.Groups == "" {
		j.numberOwnGroups()
	}
	if len(c.values) != j.groupCount || len(j.groups) != j.rows {
		return fmt.Errorf("%s has %d weights and %s has %d rows in %d groups; give one for each row, or for each group",
			j.sideFiles.Weights, len(c.values), j.name(), j.rows, j.groupCount)
	}
	byGroup := c.values
	c.values = make([]float64, j.rows)
	c.from = j.groups
	for i, group := range j.groups {
		c.values[i] = byGroup[group]
	}
	return nil
}
