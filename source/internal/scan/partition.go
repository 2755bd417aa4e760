package scan

import (
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
)

// open returns a reader of f. A column that f lacks may come from the name of a folder above it.
func open(f paths.File, req Request) (*opened, error) {
	if err := req.findObject(f); err != nil {
		return nil, err
	}
	o, err := openFormat(f, req)
	var absent *table.Absent
	if !errors.As(err, &absent) || f.Size < 0 {
		return o, err
	}
	value, ok := partition(f.Path, absent.Want.Name)
	at := slices.IndexFunc(req.Wants, func(w table.Want) bool { return w.Name == absent.Want.Name })
	if !ok || at < 0 {
		return nil, err
	}
	req.Wants = slices.Delete(slices.Clone(req.Wants), at, at+1)
	req.RulesOut = withExtent(req.RulesOut, at, extentOfConstant(value))
	o, err = open(f, req)
	if err != nil {
		return nil, err
	}
	o.reader = withConstant{o.reader, at, column.NewDictionary([]string{value})}
	o.fromFolders = append(o.fromFolders, absent.Want.Name)
	return o, nil
}

func extentOfConstant(value string) column.Extent {
	return column.Extent{Ends: table.Texts([]string{value, value}, new(column.Scratch)), Complete: true}
}

type judge = func(extentOf func(want int) column.Extent) bool

// withExtent returns a Request.RulesOut for the wants without one, whose extent is known.
func withExtent(rulesOut judge, at int, known column.Extent) judge {
	if rulesOut == nil {
		return nil
	}
	return func(extentOf func(int) column.Extent) bool {
		return rulesOut(func(want int) column.Extent {
			switch {
			case want == at:
				return known
			case want > at:
				return extentOf(want - 1)
			}
			return extentOf(want)
		})
	}
}

// withConstant adds a column that has one value.
type withConstant struct {
	table.Reader
	want  int
	value *column.Dictionary
}

func (w withConstant) Next(m *table.Memory) (table.Task, error) {
	task, err := w.Reader.Next(m)
	if task == nil {
		return nil, err
	}
	return func(emit func(*table.Block) error) error {
		return task(func(block *table.Block) error {
			b := *block
			at := w.want
			if b.Widths != nil {
				at = 0
				for _, width := range b.Widths[:w.want] {
					at += width
				}
				b.Widths = slices.Insert(slices.Clone(b.Widths), w.want, 1)
			}
			b.Columns = slices.Insert(slices.Clone(b.Columns), at, w.column(b.Len, &m.Scratch))
			return emit(&b)
		})
	}, err
}

func (w withConstant) column(rows int, s *column.Scratch) column.Column {
	c := column.OfCodes(column.Take[uint32](s, rows), w.value)
	column.Clear(c)
	if w.value.Texts()[0] == "" {
		c.Missing = slices.Repeat([]bool{true}, rows)
	}
	return c
}

// partition returns the value that a folder such as day=2024-05-01 gives a column. It is "" if that is null.
func partition(path, name string) (value string, ok bool) {
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		key, v, found := strings.Cut(folder, "=")
		if found && strings.EqualFold(unescape(key), name) {
			value, ok = unescape(v), true
		}
	}
	if value == "__HIVE_DEFAULT_PARTITION__" {
		value = ""
	}
	return value, ok
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
