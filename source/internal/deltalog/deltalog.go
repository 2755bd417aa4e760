// Package deltalog finds which files make up a Delta table, by the Delta Transaction Log Protocol.
package deltalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/storage"
)

// A Log is what the log says of the table's latest version.
type Log struct {
	// Files holds the path of each current file, from the table's root.
	Files map[string]bool
	// RemovedFiles says that a file was taken from the table, as far back as the log is read.
	RemovedFiles bool
	// DeletedRows says that a current file has a deletion vector.
	DeletedRows bool
	// RenamedColumns says that a column has another name in the files.
	RenamedColumns bool
}

// A ColumnReader returns the values in one column of a Parquet file, without the nulls. An absent column has none.
type ColumnReader func(path, column string) ([]string, error)

type replay struct {
	Log
	session     *storage.Session
	folder      string
	readColumn  ColumnReader
	withVectors map[string]bool
}

// Read replays the latest whole checkpoint, if there is one, and the commits after it.
func Read(session *storage.Session, root string, readColumn ColumnReader) (*Log, error) {
	r := &replay{
		session:     session,
		Log:         Log{Files: map[string]bool{}},
		folder:      storage.Join(root, "_delta_log"),
		readColumn:  readColumn,
		withVectors: map[string]bool{},
	}
	names, err := r.filesToReplay()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := r.readFile(storage.Join(r.folder, name)); err != nil {
			return nil, err
		}
	}
	r.DeletedRows = r.DeletedRows || len(r.withVectors) > 0
	return &r.Log, nil
}

var (
	commitName = regexp.MustCompile(`^(\d{20})\.json$`)
	// A checkpoint is one file, perhaps with a UUID in its name, or says which part it is of how many.
	checkpointName = regexp.MustCompile(`^(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10})|\.[-0-9a-f]{36})?\.(?:parquet|json)$`)
)

// latestCheckpoint returns the version and the files of the last checkpoint that has all its parts, if there is one.
func latestCheckpoint(entries []os.DirEntry) (start string, names []string) {
	parts := map[string][]string{} // by version and count of parts
	for _, entry := range entries {
		m := checkpointName.FindStringSubmatch(entry.Name())
		if m == nil {
			continue
		}
		version, count := m[1], m[2]
		if count == "" {
			start = version
			names = []string{entry.Name()}
			continue
		}
		parts[version+count] = append(parts[version+count], entry.Name())
		if own := parts[version+count]; count == fmt.Sprintf("%010d", len(own)) {
			start, names = version, own
		}
	}
	return start, names
}

func (r *replay) filesToReplay() ([]string, error) {
	entries, err := r.session.ReadDir(r.folder, "")
	if err != nil {
		return nil, err
	}
	start, names := latestCheckpoint(entries)
	var next uint64
	if start != "" {
		next, err = strconv.ParseUint(start, 10, 63)
		if err != nil {
			return nil, err
		}
		next++
	}
	for _, entry := range entries {
		m := commitName.FindStringSubmatch(entry.Name())
		if m == nil || m[1] <= start {
			continue
		}
		if m[1] != fmt.Sprintf("%020d", next) {
			return nil, fmt.Errorf("it lacks version %d", next)
		}
		names = append(names, entry.Name())
		next++
	}
	if names == nil {
		return nil, errors.New("it has no commits")
	}
	return names, nil
}

func (r *replay) readFile(file string) error {
	if filepath.Ext(file) == ".parquet" {
		return r.readParquet(file, true)
	}
	return r.readJSON(file)
}

type fileAction struct {
	Path           string
	DeletionVector *struct{}
}

type action struct {
	Add, Remove, Sidecar *fileAction
	MetaData             *struct{ SchemaString string }
}

func (r *replay) readJSON(file string) error {
	in, err := r.session.Open(file)
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // It is only read.
	// A commit's actions have no order, and one may both remove a file and add it again.
	var added []*fileAction
	decoder := json.NewDecoder(in)
	for {
		var a action
		err := decoder.Decode(&a)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(file), err)
		}
		switch {
		case a.Add != nil:
			added = append(added, a.Add)
		case a.Remove != nil:
			r.remove(a.Remove)
		case a.Sidecar != nil:
			err = r.readSidecar(a.Sidecar.Path)
		case a.MetaData != nil:
			err = r.setSchema(a.MetaData.SchemaString)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(file), err)
		}
	}
	for _, f := range added {
		r.add(f)
	}
	return nil
}

// readParquet reads a checkpoint or, unless top is set, one of its sidecars.
func (r *replay) readParquet(file string, top bool) error {
	columns := map[string][]string{}
	for _, name := range []string{"add.path", "add.deletionVector.storageType", "remove.path", "metaData.schemaString", "sidecar.path"} {
		values, err := r.readColumn(file, name)
		if err != nil {
			return err
		}
		columns[name] = values
	}
	for _, added := range columns["add.path"] {
		r.add(&fileAction{Path: added})
	}
	r.RemovedFiles = r.RemovedFiles || len(columns["remove.path"]) > 0
	// Some writers give a file with no deletion vector one of empty fields.
	if slices.ContainsFunc(columns["add.deletionVector.storageType"], func(kind string) bool { return kind != "" }) {
		r.DeletedRows = true
	}
	if !top {
		return nil
	}
	for _, schema := range columns["metaData.schemaString"] {
		if err := r.setSchema(schema); err != nil {
			return err
		}
	}
	for _, sidecar := range columns["sidecar.path"] {
		if err := r.readSidecar(sidecar); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) readSidecar(uri string) error {
	return r.readParquet(storage.Join(r.folder, "_sidecars", path.Base(decode(uri))), false)
}

// decode turns the URI of a file into its path.
func decode(uri string) string {
	plain, err := url.PathUnescape(uri)
	if err != nil {
		return uri
	}
	return strings.TrimPrefix(plain, "./")
}

func (r *replay) add(f *fileAction) {
	r.Files[decode(f.Path)] = true
	if f.DeletionVector != nil {
		r.withVectors[f.Path] = true
	}
}

func (r *replay) remove(f *fileAction) {
	r.RemovedFiles = true
	delete(r.Files, decode(f.Path))
	delete(r.withVectors, f.Path)
}

func (r *replay) setSchema(text string) error {
	if text == "" {
		return nil
	}
	var schema any
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return err
	}
	r.RenamedColumns = renames(schema)
	return nil
}

// renames reports whether column mapping gives a field, at any depth, another name in the files.
func renames(node any) bool {
	switch node := node.(type) {
	case []any:
		return slices.ContainsFunc(node, renames)
	case map[string]any:
		metadata, _ := node["metadata"].(map[string]any)
		name, _ := node["name"].(string)
		physical, ok := metadata["delta.columnMapping.physicalName"].(string)
		if ok && physical != name {
			return true
		}
		return renames([]any{node["fields"], node["type"], node["elementType"], node["valueType"]})
	}
	return false
}
