package npy

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/internal/table/tabletest"
)

func TestArrays(t *testing.T) {
	for _, tc := range []struct{ name, header, data, want string }{
		{"rows", "'descr': '|u1', 'shape': (2, 2)", "\x01\x02\x03\x04", "1: 2 | 2: 4"},
		{"Fortran order", "'descr': '|u1', 'fortran_order': True, 'shape': (2, 2)", "\x01\x02\x03\x04", "1: 3 | 2: 4"},
		{"big-endian", "'descr': '>i2', 'shape': (1, 2)", "\x00\x00\x01\x02", "1: 258"},
		{"fields", "'descr': [('0', '|u1'), ('1', '<U2')], 'shape': (1,)", "\x07a\x00\x00\x00\x00\x00\x00\x00", "1: a"},
		{"cut short", "'descr': '|u1', 'shape': (2, 2)", "\x01", "f: the header claims 2 rows of 2 bytes, and 1 bytes follow it…"},
		{"objects", "'descr': '|O', 'shape': (2, 2)", "", `f: type "|O" cannot be read…`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			file := strings.NewReader(Magic + string([]byte{1, 0, byte(len(tc.header)), 0}) + tc.header + tc.data)
			req := tabletest.Request(table.Wants(table.Number, "", "1"))
			tabletest.Check(t, tabletest.Read(Open(req, file, file.Size())), tc.want)
		})
	}
}
