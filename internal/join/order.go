package join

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
	opener Opener
	read   Read
	known  []string // columns that its header has
}

// noticeOtherOrder tells of a file of scores whose ids show that its rows are not
// in the order of the data's. It reads both again, and so leaves pipes alone.
func (d *Data) noticeOtherOrder(ctx context.Context, path string) {
	quiet := d.Quiet()
	files, _ := quiet.Expand(ctx, path) // They have just been read.
	scores := idSource{quiet, Read{Files: files}, d.Names.Pred}
	data := idSource{quiet, Read{Files: d.Files, Format: d.Format}, d.Names.Label}
	names := scores.idNames()
	if len(names) == 0 || d.Header == table.NoHeader {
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
			path, d.name(), suggest.Quote(name), row+1, suggest.Quote(there[row]), suggest.Quote(here[row]))
		if isKey(here) && isKey(there) {
			notice = found + "; to join the rows by id, add --key " + name
		} else if notice == "" && slices.Equal(sorted(here), sorted(there)) {
			notice = found + "; put the rows in one order, or give --key a column that tells them all apart"
		}
	}
	if notice != "" {
		d.Notice(notice)
	}
}

// idNames returns the columns of the first file that look like ids.
func (s idSource) idNames() []string {
	isPipe := func(f paths.File) bool { return f.Size < 0 }
	if len(s.read.Files) == 0 || slices.ContainsFunc(s.read.Files, isPipe) {
		return nil
	}
	// A reader that lacks a column says which it has.
	s.read.Wants = append(table.Wants(table.Text, "", s.known...), table.Want{Name: "\x00", Use: table.Text})
	err := s.opener.Probe(s.read)
	var absent *table.Absent
	if !errors.As(err, &absent) {
		return nil
	}
	var names []string
	for _, name := range absent.Names {
		name = strings.TrimSpace(name)
		if idName.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

// ids returns a column as text, or nothing if it cannot be read.
func (s idSource) ids(ctx context.Context, name string) []string {
	ids, _, err := Texts(ctx, s.opener, s.read, name)
	if err != nil {
		return nil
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
