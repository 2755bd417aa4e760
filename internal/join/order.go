package source

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// idName matches id, row_id, id_code and PassengerId, but not paid or valid.
var idName = regexp.MustCompile(`(?i:(^|[^a-z])(id|key|uuid|guid)$|^id[^a-z]|^(row|user|item|doc|q|u)id$)|[a-z]I[dD]$`)

// An idSource is files that can be read once more, for their ids.
type idSource struct {
	files []paths.File
	req   request
	known []string // columns that its header has
}

// noticeOtherOrder tells of a file of scores whose ids show that its rows are not
// in the order of the data's. It reads both again, and so leaves pipes alone.
func (r *reading) noticeOtherOrder(ctx context.Context, path string, preds []string) {
	quiet := reading{Options: r.Options}
	quiet.Notice = nil
	files, _ := quiet.expand(ctx, []string{path}) // They have just been read.
	scores := idSource{files, r.unseen(), preds}
	data := idSource{r.files, r.unseen(), r.Label}
	data.req.format = r.InputFormat
	names := scores.idNames()
	if len(names) == 0 || r.NoHeader {
		return
	}
	inData := data.idNames()
	notice := ""
	for _, name := range names {
		if _, err := table.Find(inData, table.Want{Name: name}); err != nil {
			continue
		}
		here := data.ids(ctx, name)
		there := scores.ids(ctx, name)
		if len(here) != len(there) || len(here) == 0 {
			continue
		}
		row := firstDifference(here, there)
		if row < 0 && isKey(here) {
			return // The rows are in order, whatever other columns say.
		}
		if row < 0 {
			continue
		}
		found := fmt.Sprintf("%s is joined to %s by position, but their ids in column %s disagree, first in row %d with %s and %s",
			path, r.dataName(), suggest.Quote(name), row+1, suggest.Quote(there[row]), suggest.Quote(here[row]))
		if isKey(here) && isKey(there) {
			notice = found + "; to join the rows by id, add --key " + name
		} else if notice == "" && slices.Equal(sorted(here), sorted(there)) {
			notice = found + "; put the rows in one order, or give --key a column that tells them all apart"
		}
	}
	if notice != "" {
		r.notice(notice)
	}
}

// idNames returns the columns of the first file that look like ids.
func (s idSource) idNames() []string {
	if len(s.files) == 0 || slices.ContainsFunc(s.files, func(f paths.File) bool { return f.Size < 0 }) {
		return nil
	}
	// A reader that lacks a column says which it has.
	s.req.want(table.Text, "", s.known...)
	s.req.want(table.Text, "", "\x00")
	o, err := openFormat(s.files[0], s.req)
	if err == nil {
		o.close()
	}
	var absent *table.Absent
	if !errors.As(err, &absent) {
		return nil
	}
	var names []string
	for _, name := range absent.Names {
		if name := strings.TrimSpace(name); idName.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

// ids returns a column as text, or nothing if it cannot be read.
func (s idSource) ids(ctx context.Context, name string) (ids []string) {
	s.req.want(table.Text, "", name)
	blocks, _, err := hold(ctx, s.files, s.req)
	if err != nil {
		return nil
	}
	for _, h := range blocks {
		for i := range h.Len {
			id := ""
			if !h.Columns[0].IsMissing(i) {
				id = h.Columns[0].Text(i)
			}
			ids = append(ids, id)
		}
	}
	return ids
}

// firstDifference returns the first row whose ids differ, or -1. 7, 7.0 and 007 do not.
func firstDifference(a, b []string) int {
	for i := range a {
		if a[i] != b[i] && !sameNumber(a[i], b[i]) {
			return i
		}
	}
	return -1
}

func sameNumber(a, b string) bool {
	x, okX := number.Parse(a)
	y, okY := number.Parse(b)
	return okX && okY && x == y && max(x, -x) < 1<<53
}

func sorted(ids []string) []string { return slices.Sorted(slices.Values(ids)) }

// isKey reports whether the ids are all different.
func isKey(ids []string) bool { return len(slices.Compact(sorted(ids))) == len(ids) }
