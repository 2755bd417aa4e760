// Package versioned keeps the stale files of Delta, Iceberg and Hudi tables from being read as rows.
//
// The folder of such a table keeps files whose rows were replaced or deleted.
package versioned

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/source/internal/deltalog"
)

// A versionedTable is a table's folder, and the files to read that lie in it.
type versionedTable struct {
	format, root string
	files        []tableFile
	// listedByShell says that a shell has listed the table's folder, so that its files were not picked by name.
	listedByShell bool
}

type tableFile struct {
	paths.File
	order  int
	inside string // its path from the root, with slashes
}

const (
	delta    = "Delta"
	deltaLog = "_delta_log"
)

var icebergMetadata = regexp.MustCompile(`^(v\d+|\d+-[-0-9a-f]+)(\.gz)?\.metadata\.json(\.gz)?$`)

// tableFormat returns the format of the table whose root a folder is, or "".
func (f *tableFinder) tableFormat(folder string) string {
	switch {
	case f.session.IsFolder(storage.Join(folder, deltaLog)):
		return delta
	case f.session.IsFolder(storage.Join(folder, ".hoodie")):
		return "Hudi"
	case !f.session.IsFolder(storage.Join(folder, "metadata")):
		return ""
	}
	entries, _ := f.session.ReadDir(storage.Join(folder, "metadata"), "") // One that cannot be listed shows no table.
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return icebergMetadata.MatchString(e.Name()) }) {
		return "Iceberg"
	}
	return ""
}

// A tableFinder finds and checks the tables that some files lie in. It looks into each folder once.
type tableFinder struct {
	session    *storage.Session
	readColumn deltalog.ColumnReader
	notice     func(text string)

	real   map[string]string
	around map[string]*versionedTable
	tables []*versionedTable
}

func (f *tableFinder) realFolder(folder string) string {
	if _, ok := f.real[folder]; !ok {
		f.real[folder] = paths.Real(folder)
	}
	return f.real[folder]
}

// tableAround returns the table that a folder is or lies in, or nil. A hidden folder is no part of one.
func (f *tableFinder) tableAround(folder string) *versionedTable {
	t, known := f.around[folder]
	if known {
		return t
	}
	name := filepath.Base(folder)
	parent := storage.Dir(folder)
	if format := f.tableFormat(folder); format != "" {
		t = &versionedTable{format: format, root: folder}
		f.tables = append(f.tables, t)
	} else if parent != folder && (name == deltaLog || !paths.Hidden(name)) {
		t = f.tableAround(parent)
	}
	f.around[folder] = t
	return t
}

// within returns the path from a folder to something in it, with slashes.
func within(folder, path string) (string, bool) {
	inside, err := filepath.Rel(folder, path)
	return filepath.ToSlash(inside), err == nil && filepath.IsLocal(inside)
}

// place adds a file to the table that it belongs to, if any.
func (f *tableFinder) place(file paths.File, order int) {
	if file.Size < 0 {
		return
	}
	folder := f.realFolder(storage.Dir(file.Path))
	t := f.tableAround(folder)
	if t == nil {
		return
	}
	inside, _ := within(t.root, storage.Join(folder, filepath.Base(file.Path)))
	_, walkedThrough := within(f.realFolder(file.Folder), t.root)
	ofLog := strings.HasPrefix(inside, deltaLog+"/")
	inFolderRead := file.Folder != "" && walkedThrough
	looksLikeData := strings.Contains(inside, "=") || filepath.Ext(inside) == ".parquet"
	if !ofLog && !inFolderRead && !looksLikeData {
		return // It just happens to lie below a table.
	}
	t.files = append(t.files, tableFile{file, order, inside})
	if ofLog && !file.Named() {
		t.listedByShell = true
	}
}

// Current drops, in place, the files that lie in a table and are no part of it.
// It refuses a table whose files may not be its rows. readColumn reads the checkpoints of a Delta log.
func Current(session *storage.Session, files []paths.File, readColumn deltalog.ColumnReader, notice func(text string)) ([]paths.File, error) {
	finder := tableFinder{
		session:    session,
		readColumn: readColumn,
		notice:     notice,
		real:       map[string]string{},
		around:     map[string]*versionedTable{},
	}
	for order, file := range files {
		finder.place(file, order)
	}
	for _, t := range finder.tables {
		foreign, err := finder.checkTable(t)
		if err != nil {
			return nil, err
		}
		for _, file := range foreign {
			files[file.order] = paths.File{}
		}
	}
	files = slices.DeleteFunc(files, func(f paths.File) bool { return f.Path == "" })
	if len(files) == 0 && len(finder.tables) > 0 {
		return nil, finder.tables[0].refuse("whose log lists none of the files given", "give the table's folder, or other files by name")
	}
	return files, nil
}

// picked reports whether each of the table's files was given by name.
func (t *versionedTable) picked() bool {
	return !t.listedByShell && !slices.ContainsFunc(t.files, func(f tableFile) bool { return !f.Named() })
}

// checkTable refuses a table whose files are not its rows, or returns the files that are no part of it.
func (f *tableFinder) checkTable(t *versionedTable) (foreign []tableFile, err error) {
	switch {
	case len(t.files) == 0:
		return nil, nil
	case t.format == delta:
		return f.checkDelta(t)
	case t.picked():
		return nil, nil
	}
	return nil, t.refuse("whose folder may keep rows that were replaced or deleted", exportCure)
}

const exportCure = "export its rows to a plain folder of Parquet files, and give that"

func (t *versionedTable) refuse(why, cure string) error {
	return fmt.Errorf("%s is a table in the %s format, %s; %s", t.root, t.format, why, cure)
}
