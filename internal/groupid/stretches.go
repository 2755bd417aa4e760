package groupid

import (
	"bytes"

	"github.com/assay-eval/assay/internal/column"
)

// Stretches returns the first row of each stretch of equal ids among n rows.
func (d *IDs) Stretches(n int, s *column.Scratch) []uint32 {
	if d.starts == nil || d.rows != n {
		d.starts = d.StretchesUpTo(n, n, s)
		d.rows = n
	}
	return d.starts
}

// StretchesUpTo returns the first row of each stretch of equal ids among some rows, or nil if there are more than most.
func (d *IDs) StretchesUpTo(rows, most int, s *column.Scratch) []uint32 {
	keys := d.Keys[:min(rows, len(d.Keys))]
	starts := column.Take[uint32](s, most+1)[:1]
	starts[0] = 0
	for i := 1; i < len(keys); i++ {
		// Long stretches are passed eight keys at a time, for speed.
		for last := keys[i-1]; d.Ends == nil && i+8 < len(keys); i += 8 {
			k := keys[i : i+8]
			if (k[0]^last)|(k[1]^last)|(k[2]^last)|(k[3]^last)|(k[4]^last)|(k[5]^last)|(k[6]^last)|(k[7]^last) != 0 {
				for keys[i] == last {
					i++
				}
				break
			}
		}
		if keys[i] == keys[i-1] && (d.Ends == nil || d.same(i, i-1)) {
			continue
		}
		starts = append(starts, uint32(i))
		startsScattered := most < rows && len(starts) == 1024 && i < 1280 // Such rows are not looked at further.
		if len(starts) > most || startsScattered {
			return nil
		}
	}
	return starts
}

func (d *IDs) same(i, j int) bool {
	return d.Keys[i] == d.Keys[j] && (d.Ends == nil || bytes.Equal(d.Tag(i), d.Tag(j)))
}
