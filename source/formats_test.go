package source_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/source"
)

// dump returns the rows that are read as "label scores group", and then any error.
func dump(t testing.TB, opt source.Options, paths ...string) string {
	var rows []string
	opt.InOrder = true
	err := source.Read(t.Context(), paths, opt, func(b assay.Batch) error {
		for i := 0; i < b.Len() && len(rows) < 1000; i++ {
			var cells []string
			for k, named := range append(append([]assay.Column{b.Group, b.Label}, b.Pred...), b.Columns...) {
				c := column.Unwrap(named)
				switch {
				case c.Kind == column.None:
				case c.IsMissing(i):
					cells = append(cells, "NaN")
				default:
					v, ok := number.Cell(c.Text(i))
					if ok && k > 0 {
						c, i := column.Of([]float64{v}), 0
						cells = append(cells, c.Text(i))
					} else {
						cells = append(cells, c.Text(i))
					}
				}
			}
			rows = append(rows, strings.Join(cells, " "))
		}
		if len(rows) == 1000 {
			return io.EOF
		}
		return nil
	})
	if err != nil {
		rows = append(rows, strings.TrimPrefix(err.Error(), filepath.Dir(paths[0])+string(filepath.Separator)))
	}
	return strings.Join(rows, "|")
}

type sample struct{ name, content, want string }

const (
	clean     = "label,pred,user\n1,0.5,9007199254740993\n0,0.25,7\n"
	cleanRows = "9007199254740993 1 0.5|7 0 0.25"
	sheetHead = `<row r="2"><c r="B2" t="inlineStr"><is><t>Title</t></is></c></row><row r="4"><c r="B4" t="s"><v>0</v></c><c t="s"><v>1</v></c><c r="AA4" t="s"><v>2</v></c></row>`
	jsonRows  = `{"label":true,"pred":0.5,"user":9007199254740993}` + "\n" + `{"user":7,"label":false,"pred":0.25}` + "\n"
)

var (
	arrowFields = []arrow.Field{field("label", arrow.FixedWidthTypes.Boolean), field("pred", arrow.FixedWidthTypes.Float16), field("user", arrow.PrimitiveTypes.Int64)}
	arrowRows   = "[" + strings.Replace(jsonRows, "\n", ",", 1) + "]"
	arrowLists  = []arrow.Field{field("label", &arrow.Decimal128Type{Precision: 5, Scale: 2}), field("pred", arrow.ListOf(arrow.PrimitiveTypes.Float32)),
		field("user", &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String})}
	records = npyOf("[('label', '|u1'), ('pred', '<f4'), ('user', '<i8')]", "2,", uint8(1), float32(.5), int64(1<<53+1), uint8(0), float32(.25), int64(7))
	arrays  = map[string]string{"label.npy": npyOf("'|b1'", "2,", true, false), "pred.npy": npyOf("'<f2'", "2, 2", []uint16{0x3800, 0x3c00, 0, 0x3400}),
		"user.npy": npyOf("'<U2'", "2,", []rune("é\x0007"))}
)

type listRow struct {
	Label int32     `parquet:"label,decimal(2:5)"`
	Pred  []float32 `parquet:"pred,list"`
	User  time.Time `parquet:"user,timestamp(millisecond)"`
}

func parquetOf(rows ...listRow) string {
	return written(func(w io.Writer) error { return parquet.Write(w, rows, parquet.MaxRowsPerRowGroup(2)) })
}

var noon = time.Date(2024, 5, 1, 12, 0, 0, 5e8, time.UTC)

// A want that ends in an error needs only to start the outcome.
var samples = []sample{
	{"a.csv.gz", gzipped(clean), cleanRows},
	{"a", zstded(clean), cleanRows},
	{"a.csv.gz", gzipped(clean)[:len(gzipped(clean))-5], cleanRows + "|a.csv.gz: unexpected EOF; if the file is damaged"},
	{"a.tsv", "label\tpred\tuser\n 1 \t0,5\t 9007199254740993\nFALSE\t0,25\t7 \n", cleanRows},
	{"a.csv", "label,pred,user\n1,0.5,\" 7\"\n0,0.25, 007\n", " 7 1 0.5|007 0 0.25"},
	{"a.csv", "label;pred;user\n1;1,234;1,5\n", "1,5 1 1.234"},
	{"a.csv", "label;pred;user\n1;1.234;a\n", "a 1 1.234"},
	{"a.csv", "label;pred;user\n1;1.234;a\n1;oops;a\n", "a 1 1.234|a 1 oops"},
	{"a.csv", "label;pred;user\n1;1.234;a\n1;1,234;a\n", `a 1 1.234|a.csv:3: column "pred": "1,234" could have`},
	{"a.csv", "label;pred;user\n1;0,5;a\n1;1.234;a\n", `a 1 0.5|a.csv:3: column "pred": "1.234" could have a decimal mark or a thousands separator`},
	{"a.csv", "label;pred;user\n1;0.5;a\n1;1,234;a\n", `a 1 0.5|a.csv:3: column "pred": "1,234" could have`},
	{"a.csv", "label,pred,user\n1,\"1,234\",a\n", `a.csv:2: column "pred": "1,234" could have`},
	{"a.csv", strings.Repeat("x,", 1<<20) + "label,pred,user\n", "a.csv: there are more columns than the limit"},

	{"a.jsonl", jsonRows, cleanRows},
	{"a", "\ufeff\r\n" + strings.ReplaceAll(jsonRows, "\n", "\r\n\r\n"), cleanRows},
	{"a.jsonl", `{"Label":1,"pred":null}` + "\n" + `{"Label":"0","pred":[NaN,-Infinity],"user":"\u00e9","x":{"pred":1}}`, "NaN 1 NaN NaN|é 0 NaN -Inf"},
	{"a.jsonl", jsonRows + `{"label":1,"pred":[1,2]}`, cleanRows + `|a.jsonl:3: column "pred": the list has 2 elements and the first has 1`},
	{"a.jsonl", jsonRows + `{"label":1,"label":0}`, cleanRows + `|a.jsonl:3: column "label": the key is given twice`},
	{"a.jsonl", jsonRows + `{"label":1,"pred":0.`, cleanRows + "|a.jsonl:3: the line is not valid JSON"},
	{"a.jsonl", `{"a":` + strings.Repeat("[", 1<<20), "a.jsonl:1: the line is not valid JSON"},
	{"a.json", "[\n" + jsonRows, "a.json:1: the line is not a JSON object"},
	{"a.jsonl", strings.ReplaceAll(jsonRows, "pred", "prde"), `a.jsonl: there is no column "pred" for --pred; did you mean "prde"?`},

	{"a.xlsx", workbook(sheetHead + `<row r="9"><c r="B9" t="b"><v>1</v></c><c r="C9"><f>1/2</f><v>0.5</v></c><c r="AA9" t="str"><v>a"b</v></c><c><v>5</v></c></row>` +
		`<row><c r="B10"><v>0</v></c></row>`), `a"b 1 0.5|NaN 0 NaN`},
	{"a.xlsx", workbook(sheetHead + `<row r="7"><c r="B7"><v>1</v></c><c t="str"><v>1,234</v></c></row>`), `a.xlsx:7: column "pred": "1,234"`},
	{"a.xlsx", workbook(sheetHead + `<row r="7"><c r="B7" t="s"><v>3</v></c></row>`), `a.xlsx: the workbook's sheet "" cannot be read (cell "B7"`},
	{"a.xlsx", workbook(sheetHead + `<row r="2000000000"/>`), `a.xlsx: row 2000000000 is past the last`},
	{"a.xlsx", clean, "a.xlsx: this is not an .xlsx workbook"},

	{"a.npy", records, cleanRows},
	{"a", gzipped(records), cleanRows},
	{"a.npy", npyOf("[('label', '>i2'), ('pred', '>f4'), ('user', '>U1')]", "1,", []byte{0, 1, 0x3f, 0, 0, 0, 0, 0, 0, 'u'}), "u 1 0.5"},
	{"a.npy", npyOf("[('label', '|u1'), ('pred', '<f4'), ('user', '<M8[s]')]", "2,", uint8(1), float32(.5), int64(90), uint8(0), float32(1), int64(math.MinInt64)),
		"1970-01-01 00:01:30 1 0.5|NaN 0 1"},
	{"a.npz", zipped(arrays), "é 1 0.5 1|07 0 0 0.25"},
	{"a.npy", records[:len(records)-1], "a.npy: the header claims 2 rows of 13 bytes, and 25 bytes follow it"},
	{"a.npy", npyOf("'<f8'", "99999999999999999999999,"), "a.npy: the header claims"},
	{"a.npy", npyOf("'|O'", "1,"), `a.npy: type "|O" cannot be read`},
	{"a.npz", zipped(map[string]string{"label": arrays["label.npy"], "pred": npyOf("'<f4'", "1,", float32(1)), "user": arrays["user.npy"]}),
		`a.npz: array "label" has 2 rows and "pred" has 1`},

	{"a.feather", arrowOf(true, arrowRows, arrowFields...), cleanRows},
	{"a", arrowOf(false, arrowRows, arrowFields...), cleanRows},
	{"a.arrow", arrowOf(true, arrowRows, arrowFields...)[:300], "a.arrow: the Arrow data cannot be read"},
	{"a.arrow", strings.TrimSuffix(arrowOf(false, arrowRows, arrowFields...), "\x00\xff\xff\xff\xff\x00\x00\x00\x00"), "a.arrow:1: from this row on"},
	{"a.arrow", arrowOf(false, `[{"label":"-0.05","pred":null,"user":"u"},{"label":"1","pred":[0.5,null]},{"pred":[1]}]`, arrowLists...),
		`u -0.05 NaN NaN|NaN 1 0.5 NaN|a.arrow:3: column "pred": the list has 1 elements and the first has 2`},

	{"a.pq", zstded(parquetOf(listRow{-5, nil, noon}, listRow{100, []float32{.5, float32(math.Inf(1))}, noon}, listRow{0, []float32{1, 2, 3}, noon})),
		`2024-05-01 12:00:00.5 -0.05 NaN NaN|2024-05-01 12:00:00.5 1 0.5 +Inf|a.pq:3: column "pred": the list has 3 elements`},
}

func TestFormats(t *testing.T) {
	for _, s := range samples {
		got := dump(t, columns, save(t, s.name, s.content))
		if got != s.want && (!strings.Contains(s.want, s.name+":") || !strings.HasPrefix(got, s.want)) {
			t.Errorf("%s, %.60q:\n got %.300s\nwant %s", s.name, s.content, got, s.want)
		}
	}
}

func TestColumnsByNumber(t *testing.T) {
	opt := source.Options{Label: []string{"label"}, Pred: []string{"pred"}, Group: "2", NoHeader: true}
	for name, content := range map[string]string{
		"a.csv": "\n1,0.5,7\n0,0.25,8", "a.txt": "1 0.5 7\n0 0.25 8\n", "a.tsv": "1\t0,5\t7\n0\t0,25\t8\n",
		"a.xlsx": workbook(`<row><c r="A1"><v>1</v></c><c r="B1"><v>0.5</v></c><c r="C1"><v>7</v></c></row><row><c><v>0</v></c><c><v>0.25</v></c><c r="C2"><v>8</v></c></row>`),
		"a.npy":  npyOf("'<f4'", "2, 3", []float32{1, .5, 7, 0, .25, 8}),
	} {
		if got := dump(t, opt, save(t, name, content)); got != "7 1 0.5|8 0 0.25" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestFolders(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"_SUCCESS": "", "_temporary/0/part-0.csv": "junk", "day=a%3Ab/.part-0.csv.crc": "junk", "day=a%3Ab/part-2.csv": "",
		"day=a%3Ab/user=5/part-0.csv":                      "pred,label\n0.5,1\n",
		"day=a%3Ab/user=6/part-1.jsonl":                    `{"label":0,"pred":0.25,"user":"own"}`,
		"day=__HIVE_DEFAULT_PARTITION__/user=7/part-0.csv": "label,pred\n1,1\n",
	} {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	opt := columns
	opt.Columns = []string{"day"}
	for _, path := range []string{dir, filepath.Join(dir, "*")} {
		if got := dump(t, opt, path); got != "7 1 1 NaN|5 1 0.5 a:b|own 0 0.25 a:b" {
			t.Errorf("%s: got %s", path, got)
		}
	}
	if got := dump(t, opt, t.TempDir()); !strings.Contains(got, "no data files") {
		t.Errorf("an empty folder: got %s", got)
	}
}

// fuzz holds that any bytes give rows, or an error that names the file, and never a panic.
func fuzz(f *testing.F, format string, opt source.Options, seeds ...string) {
	for _, s := range samples {
		if len(s.content) < 1<<12 && (strings.HasSuffix(s.name, format) || format == "npy" && s.name == "a.npz" || format == "arrow" && s.name == "a.feather") {
			seeds = append(seeds, s.content)
		}
	}
	if vectors, ok := vectorFiles(someVectors...)["a."+format]; ok {
		seeds = append(seeds, vectors)
	}
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, content []byte) {
		opt := opt
		must(0, os.WriteFile(path, content, 0o600))
		opt.InputFormat = format
		if format == "trec" {
			opt.Qrels = path
		}
		if bytes.Contains(content, []byte("indices")) { // The seed of vectors has no other column.
			opt = source.Options{Pred: opt.Pred, InputFormat: format, Qrels: opt.Qrels}
		}
		rows := 0
		err := source.Read(t.Context(), []string{path}, opt, func(b assay.Batch) error {
			rows += b.Len()
			if rows > 1<<18 {
				return fmt.Errorf("%s: enough rows", path)
			}
			return nil
		})
		if err != nil && (!strings.Contains(err.Error(), path) || strings.Contains(err.Error(), "internal error")) {
			t.Error(err)
		}
	})
}

func FuzzJSONL(f *testing.F) { fuzz(f, "jsonl", columns) }
func FuzzXLSX(f *testing.F)  { fuzz(f, "xlsx", columns) }
func FuzzNPY(f *testing.F)   { fuzz(f, "npy", columns) }
func FuzzArrow(f *testing.F) { fuzz(f, "arrow", columns) }
func FuzzCSV(f *testing.F)   { fuzz(f, "csv", columns) }

func FuzzParquet(f *testing.F) {
	rows, _ := tiedRows(20)
	fuzz(f, "parquet", columns, asParquet(f, rows), parquetOf(listRow{1, nil, noon}, listRow{2, []float32{1, 2}, noon}, listRow{3, []float32{3, 4}, noon}))
}

func FuzzLibSVM(f *testing.F) {
	fuzz(f, "libsvm", source.Options{Label: []string{"label"}}, "1:0.5 qid:3 1:2 # x\n\n# y\n0 2:1\n")
}

func FuzzTREC(f *testing.F) {
	fuzz(f, "trec", source.Options{Pred: []string{"pred"}, Columns: []string{"tag"}}, "# c\nq Q0 d#1 1 0.5 t\nr Q0 d 0 1 t x\nq Q0 e -1 2 t\n")
}
