package source

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// A sideColumn is numbers from a file that is joined to the data by position.
type sideColumn struct {
	name   string
	values []float64
	blocks []*held
	from   []int // each value's row in blocks, if it is not its own index
}

// sideName marks a column in a refusal as one that lies in another file.
func sideName(i int) string { return fmt.Sprint("\x00", i) }

// readSide reads the named columns of a file with a header, or all those of one without.
func (r *reading) readSide(ctx context.Context, path, flag string, names []string) (columns []*sideColumn, widths []int, err error) {
	req := r.plain()
	req.Header = table.UnlessNumbers
	req.want(table.Number, flag, names...)
	req.Wants[0].Bare = ""
	if len(names) == 1 && strings.Trim(names[0], "0123456789") != "" {
		req.Wants[0].Bare = table.All
	}
	blocks, err := r.holdPath(ctx, path, req)
	widths = slices.Repeat([]int{1}, len(names))
	if len(blocks) > 0 && blocks[0].Widths != nil {
		widths = blocks[0].Widths
	}
	for i, name := range names {
		for k := range widths[i] {
			columns = append(columns, &sideColumn{name: name, blocks: blocks})
			if widths[i] > 1 {
				columns[len(columns)-1].name = fmt.Sprintf("%s[%d]", name, k)
			}
		}
	}
	for _, h := range blocks {
		if len(h.Columns) != len(columns) {
			return nil, nil, h.refuse(0, "", fmt.Sprintf("the row has %d values and the first %d; give each row as many", len(h.Columns), len(columns)))
		}
		for k, c := range columns {
			values, err := h.floats(k, c.name)
			if err != nil {
				return nil, nil, err
			}
			c.values = append(c.values, values...)
		}
	}
	return columns, widths, err
}

func (r *reading) readList(ctx context.Context, path, flag, name string) (*sideColumn, error) {
	columns, _, err := r.readSide(ctx, path, flag, []string{name})
	if err != nil {
		return nil, err
	}
	if len(columns) != 1 {
		return nil, fmt.Errorf("%s: a line has %d numbers; write one %s to a line", path, len(columns), name)
	}
	return columns[0], nil
}

func (c *sideColumn) refuse(i int, problem string) *assay.InputError {
	if c.from != nil {
		i = c.from[i]
	}
	h, row := locate(c.blocks, i)
	return h.refuse(row, c.name, problem)
}

// readWithSideFiles reads the data, and gives its rows the scores, groups and weights of a trainer's other files.
func (r *reading) readWithSideFiles(ctx context.Context) error {
	preds := r.Pred
	if len(r.PredFiles) > 0 {
		r.Pred = nil
	}
	req := r.request()
	req.Header = cmp.Or(req.Header, table.UnlessNumbers)
	blocks, rows, err := hold(ctx, r.files, req)
	if err != nil {
		return err
	}
	batches := make([]assay.Batch, len(blocks))
	shapes := make([][2][]int, len(blocks))
	for i, h := range blocks {
		batches[i], shapes[i], err = r.batch(h.order, &h.Block)
		if err != nil {
			return err
		}
	}
	var sides []*sideColumn // the scores, and then any weights
	var widths []int
	for _, path := range r.PredFiles[:len(r.PredFiles)*min(len(preds), 1)] {
		columns, more, err := r.readSide(ctx, path, "--pred", preds)
		if err != nil {
			return err
		}
		if n := len(columns[0].values); n != rows {
			return fmt.Errorf("%s has %d rows of scores and %s has %d rows; give the predictions for that data, a line for each row", path, n, r.dataName(), rows)
		}
		r.noticeOtherOrder(ctx, path, preds)
		sides = append(sides, columns...)
		widths = append(widths, more...)
	}
	scores := len(sides)
	groups, count, err := r.groupRows(ctx, batches, rows)
	if err == nil && r.WeightFile != "" {
		sides = append(sides, nil)
		sides[scores], err = r.readWeights(ctx, groups, count, rows)
	}
	for i := 0; i < len(blocks) && err == nil; i++ {
		h, b := blocks[i], batches[i]
		for k, c := range sides {
			if own := assay.Col(c.values[h.first:][:h.Len]).Named(sideName(k)); k < scores {
				b.Pred = append(b.Pred, own)
			} else {
				b.Weight = own
			}
		}
		shapes[i][1] = append(shapes[i][1], widths...)
		if r.GroupFile != "" {
			b.Group = assay.Col(groups[h.first:][:h.Len])
		}
		err = cmp.Or(ctx.Err(), r.deliver(b, shapes[i], &h.Block, func(bad *assay.InputError, row int) {
			for k, c := range sides {
				if bad.Column == sideName(k) {
					*bad = *c.refuse(h.first+row, bad.Problem)
				}
			}
		}))
	}
	return err
}

func (r *reading) dataName() string {
	if len(r.files) == 1 {
		return r.files[0].Name()
	}
	return "the data"
}

// groupRows numbers each row's group from 0, and counts the groups: by the group
// file, or else by the data's own ids as they first appear. Without either there are none.
func (r *reading) groupRows(ctx context.Context, batches []assay.Batch, rows int) (groups []int, count int, err error) {
	if r.GroupFile == "" {
		numbers := map[string]int{}
		for _, b := range batches {
			for c, i := column.Unwrap(b.Group), 0; i < c.Len() && r.WeightFile != ""; i++ {
				if _, seen := numbers[c.Text(i)]; !seen {
					numbers[c.Text(i)] = len(numbers)
				}
				groups = append(groups, numbers[c.Text(i)])
			}
		}
		return groups, len(numbers), nil
	}
	sizes, err := r.readList(ctx, r.GroupFile, "--group-file", "size")
	if err != nil {
		return nil, 0, err
	}
	total := 0.0
	for i, size := range sizes.values {
		total += size
		if !(size >= 0) || size != math.Trunc(size) {
			return nil, 0, sizes.refuse(i, fmt.Sprintf("%v is not a count of rows; write each group's size, not its id", size))
		}
	}
	if total != float64(rows) {
		return nil, 0, fmt.Errorf("the sizes in %s add up to %.0f and %s has %d rows; give the group file of that data", r.GroupFile, total, r.dataName(), rows)
	}
	for group, size := range sizes.values {
		groups = append(groups, slices.Repeat([]int{group}, int(size))...)
	}
	return groups, len(sizes.values), nil
}

// readWeights returns a weight for each row.
func (r *reading) readWeights(ctx context.Context, groups []int, count, rows int) (*sideColumn, error) {
	c, err := r.readList(ctx, r.WeightFile, "--weight-file", "weight")
	switch {
	case err != nil || len(c.values) == rows:
		return c, err
	case len(c.values) != count || len(groups) != rows:
		return nil, fmt.Errorf("%s has %d weights and %s has %d rows in %d groups; give one for each row, or for each group",
			r.WeightFile, len(c.values), r.dataName(), rows, count)
	}
	byGroup := c.values
	c.values = make([]float64, rows)
	c.from = groups
	for i, group := range groups {
		c.values[i] = byGroup[group]
	}
	return c, nil
}
