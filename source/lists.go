package source

import (
	"cmp"
	"fmt"

	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/lists"
)

// useLists makes the options read some files of lists as a run, its judgements and its queries. It returns what stands for the run.
func (o *Options) useLists(files []paths.File) []paths.File {
	read := lists.Files{Files: files, Format: o.InputFormat, ID: o.Group, Recommended: o.Recommended, Relevant: o.Relevant, Grades: o.Grades}
	name := func(column string) string { return fmt.Sprintf("%s[%s]", files[0].Name(), column) }
	sources := table.Sources{name(o.Recommended): read.Run(), name(o.Relevant): read.Judgements(), name(""): read.Queries()}
	inner.Put(o, sources)
	o.Qrels = name(o.Relevant)
	o.Queries = name("")
	o.Complete = true
	o.MissingQueries = cmp.Or(o.MissingQueries, "zero")
	return []paths.File{{Path: name(o.Recommended), Given: name(o.Recommended)}}
}
