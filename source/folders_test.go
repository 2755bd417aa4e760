package source_test

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/assay-eval/assay/source"
)

var scores = source.Options{Pred: []string{"pred"}}

// part is a file of one score. Tests give each a power of 2, so that a total tells which were read.
func part(score int) string { return fmt.Sprintf("pred\n%d\n", score) }

// inFolder writes some files, and makes their folder the working one.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		must(0, os.MkdirAll(filepath.Dir(name), 0o700))
		must(0, os.WriteFile(name, []byte(content), 0o600))
	}
}

// total gives the sum of the scores, where the metric gives their mean.
func total(t *testing.T, paths string) outcome {
	got := measure(t, "sum", scores, strings.Fields(paths)...)
	got.value *= float64(got.rows)
	return got
}

func TestGlobs(t *testing.T) {
	inFolder(t, map[string]string{
		"job/a.csv": part(1), "job/x/b.csv": part(2), "job/x/y/c.csv": part(4), "job/_temporary/0/b.csv": part(8), "job/.old/d.csv": part(16),
		"job/_k=1/e.csv": part(32), "job/empty.csv": "", "job/_SUCCESS": "", "job/.a.csv.crc": "junk", "none.csv.gz": gzipped(""),
	})
	for paths, want := range map[string]float64{
		"job": 39, "job/**": 39, "job/**/*.csv": 39, "job/**.csv": 39, "job/**/*": 39, "**/**/*.csv": 39, "./job/*": 39, "job/*/*.csv": 34, "job/**/y": 4,
		"job/**/**/x/**/*.csv": 6, "job/_temporary": 8, "job/_temporary/*/*.csv": 8, "job/_temp*": 8, "*/.old/*": 16, "job/_SUCCESS job/a.csv": 1,
		must(filepath.Abs("job")) + "/?/[ab].csv": 2,
	} {
		total(t, paths).is(t, paths, want, "")
	}
	total(t, "job/a.csv job/empty.csv").is(t, "an empty part", 1, "empty: job/empty.csv")
	total(t, "none.csv.gz job/a.csv").is(t, "a compressed empty part", 1, "empty: none.csv.gz")
	total(t, "job/_temporary job/a.csv").is(t, "as a shell lists it", 9, "put the glob in quotes")
	total(t, "job/empty.csv").fails(t, "alone", "no header")
	measure(t, "sum", scores, "").fails(t, "no name", "check the path")
	total(t, "job/**/*.txt").fails(t, "no match", "job/**/*.txt")
}

func TestAFileCountsOnce(t *testing.T) {
	inFolder(t, map[string]string{"days/mon.csv": part(1), "days/tue.csv": part(1), "loop/a.csv": part(1)})
	if err := os.Symlink("days", "latest"); err != nil {
		t.Skip(err)
	}
	must(0, os.Symlink("..", "loop/up"))
	must(0, os.Link("days/mon.csv", "hard.csv"))
	total(t, "days").is(t, "equal bytes", 2, "")
	for _, paths := range []string{"days/mon.csv days/tue.csv days/mon.csv", "days days/mon.csv", "days/m* ./loop/../days//mon.csv", "days latest", "days hard.csv", "*/m*"} {
		total(t, paths).fails(t, paths, "mon.csv", "count twice")
	}
	total(t, "loop/**/a.csv").fails(t, "a loop", "link that leads back up")
}

func TestIcebergAndHudiAreRefused(t *testing.T) {
	inFolder(t, map[string]string{
		"lake/ice/metadata/00001-9c12d441-03fe-4693-9a96-a0705ddf69c1.metadata.json": "{}", "lake/ice/data/day=1/a.parquet": part(1),
		"hudi/.hoodie/hoodie.properties": "x", "hudi/2024/05/a.parquet": part(2), "hudi/notes/a.csv": part(4),
		"export/metadata/_run.metadata.json": "{}", "export/data/a.csv": part(8),
	})
	for _, paths := range []string{"lake", "lake/ice", "lake/*", "lake/ice/data", "lake/ice/data/day=1", "lake/**/*.parquet"} {
		total(t, paths).fails(t, paths, "Iceberg", "export its rows")
	}
	for _, paths := range []string{"hudi", "hudi/2024/05", "hudi/*/*/*.parquet"} {
		total(t, paths).fails(t, paths, "Hudi")
	}
	total(t, "export").is(t, "an export", 8, "")
	total(t, "hudi/notes").is(t, "other files below a table", 4, "")
}

type (
	deltaFile struct {
		Path   string `parquet:"path"`
		Vector *struct {
			Kind string `parquet:"storageType"`
		} `parquet:"deletionVector"`
	}
	deltaAction struct {
		Add     *deltaFile `parquet:"add"`
		Remove  *deltaFile `parquet:"remove"`
		Sidecar *deltaFile `parquet:"sidecar"`
	}
)

func checkpoint(actions ...deltaAction) string {
	return written(func(w io.Writer) error { return parquet.Write(w, actions) })
}

func TestDeltaTables(t *testing.T) {
	const a, b = "a.parquet", "day=1%20x/b.parquet"
	const bInLog = "day=1%2520x/b.parquet"
	add := func(path string) string { return `{"add":{"path":"` + path + `","deletionVector":null}}` + "\n" }
	version := func(n int, suffix string) string { return fmt.Sprintf("t/_delta_log/%020d.%s", n, suffix) }
	mapped := func(physical string) string {
		return fmt.Sprintf(`{"metaData":{"schemaString":%q}}`, `{"fields":[{"name":"pred","metadata":{"delta.columnMapping.physicalName":"`+physical+`"}}]}`)
	}
	hasA := deltaAction{Add: &deltaFile{Path: a}}
	hasB := deltaAction{Add: &deltaFile{Path: bInLog}}
	marked := &deltaFile{Path: a, Vector: &struct {
		Kind string `parquet:"storageType"`
	}{"u"}}
	type files = map[string]string
	write := func(t *testing.T, log files) {
		all := files{"t/" + a: asParquet(t, []row{{Pred: 1}}), "t/" + b: asParquet(t, []row{{Pred: 2}}), "t/_change_data/c.parquet": asParquet(t, []row{{Pred: 4}})}
		maps.Copy(all, log)
		inFolder(t, all)
	}

	for name, log := range map[string]files{
		"commits":         {version(0, "json"): add(a), version(1, "json"): add(bInLog), version(1, "crc"): "junk"},
		"a cleaned log":   {version(9, "checkpoint.parquet"): checkpoint(hasA), version(9, "json"): add(a), version(10, "json"): add(bInLog)},
		"the same names":  {version(0, "json"): add(a) + add(bInLog) + mapped("pred")},
		"an unready part": {version(0, "json"): add(a) + add(bInLog), version(0, "checkpoint.0000000001.0000000002.parquet"): checkpoint(hasA)},
		"parts": {version(3, "checkpoint.0000000001.0000000002.parquet"): checkpoint(hasA),
			version(3, "checkpoint.0000000002.0000000002.parquet"): checkpoint(hasB)},
		"sidecars": {version(3, "checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json"): `{"sidecar":{"path":"s.parquet"}}`,
			"t/_delta_log/_sidecars/s.parquet": checkpoint(hasA, hasB)},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, log)
			for paths, want := range map[string]float64{"t": 3, ".": 3, "t/**/*.parquet": 3, "t/day*": 2, "t/_delta_log t/a.parquet t/day=1%20x": 3, "t/_change_data": 4} {
				total(t, paths).is(t, paths, want, "")
			}
		})
	}

	for why, log := range map[string]files{
		"more than appends":    {version(0, "json"): add(a), version(1, "json"): add(bInLog) + `{"remove":{"path":"a.parquet","dataChange":false}}`},
		"replaced or deleted":  {version(5, "checkpoint.parquet"): checkpoint(hasB, deltaAction{Remove: hasA.Add})},
		"marked as deleted":    {version(0, "json"): add(bInLog) + `{"add":{"path":"a.parquet","deletionVector":{"storageType":"u"}}}`},
		"rows that are marked": {version(5, "checkpoint.parquet"): checkpoint(hasB, deltaAction{Add: marked})},
		"other names":          {version(0, "json"): add(a) + add(bInLog) + mapped("col-1")},
		"lacks version 0":      {version(1, "json"): add(a) + add(bInLog)},
		"cannot be read":       {version(0, "json"): add(a) + `{"add":`},
		"not in its folder":    {version(0, "json"): add(a) + add(bInLog) + add("day=1%2520x/lost.parquet")},
	} {
		t.Run(why, func(t *testing.T) {
			write(t, log)
			for _, paths := range []string{"t", "*", "t/day=1%20x", "t/_delta_log t/a.parquet t/day=1%20x"} {
				total(t, paths).fails(t, paths, "Delta", why)
			}
		})
	}

	t.Run("by name", func(t *testing.T) {
		write(t, files{version(0, "json"): add(a), version(1, "json"): add(bInLog) + `{"remove":{"path":"a.parquet"}}`})
		total(t, "t/*.parquet").fails(t, "a glob", "give its current files by name")
		total(t, "t/"+b).is(t, "the current file", 2, "")
		total(t, "t/"+a+" t/"+b).is(t, "an old file too", 3, "no current part")
	})
	t.Run("an unfinished write", func(t *testing.T) {
		write(t, files{version(0, "json"): add(bInLog)})
		total(t, "t").is(t, "the folder", 2, "does not list")
		total(t, "t/*.parquet").fails(t, "nothing else", "lists none of the files")
	})
}
