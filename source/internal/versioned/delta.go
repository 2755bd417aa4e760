package source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/deltalog"
)

// checkDelta lets a Delta table be read if its log shows only appends.
func (r *reading) checkDelta(ctx context.Context, t *versionedTable, realFolder func(string) string) (foreign []tableFile, err error) {
	log, err := deltalog.Read(t.root, func(path, name string) ([]string, error) { return r.texts(ctx, path, name) })
	if t.picked() {
		if err == nil { // Files that are given by name need no log.
			r.noticeOldFiles(t, log)
		}
		return nil, nil
	}
	switch {
	case err != nil:
		return nil, t.refuse(fmt.Sprintf("whose log cannot be read (%v)", err), exportCure)
	case log.DeletedRows:
		return nil, t.refuse("whose files hold rows that are marked as deleted", exportCure)
	case log.RenamedColumns:
		return nil, t.refuse("whose columns have other names in its files", exportCure)
	case log.RemovedFiles:
		return nil, t.refuse("whose log shows more than appends, so its folder may keep rows that were replaced or deleted",
			"give its current files by name, as DeltaTable(path).file_uris() lists them, or "+exportCure)
	}
	if lost := t.lostFiles(log, realFolder); len(lost) > 0 {
		return nil, t.refuse("whose log lists files that are not in its folder: "+paths.List(lost), "copy the table again, or "+exportCure)
	}
	var unlisted []string
	for _, f := range t.files {
		if log.Files[f.inside] {
			continue
		}
		foreign = append(foreign, f)
		if !strings.HasPrefix(f.inside, deltaLog+"/") {
			unlisted = append(unlisted, f.Path)
		}
	}
	if len(unlisted) > 0 {
		r.notice(fmt.Sprintf("passed over files that the log of the Delta table %s does not list: %s; to read one, give it by name", t.root, paths.List(unlisted)))
	}
	return foreign, nil
}

// lostFiles returns those that the log lists in the folders that were read, and that were not found.
func (t *versionedTable) lostFiles(log *deltalog.Log, realFolder func(string) string) (lost []string) {
	found := map[string]bool{}
	folders := map[string]bool{}
	for _, f := range t.files {
		found[f.inside] = true
		if f.Folder == "" {
			continue
		}
		if inside, ok := within(t.root, realFolder(f.Folder)); ok {
			folders[inside] = true
		} else {
			folders["."] = true
		}
	}
	for _, file := range slices.Sorted(maps.Keys(log.Files)) {
		wanted := folders["."]
		for at, c := range file {
			wanted = wanted || c == '/' && folders[file[:at]]
		}
		if wanted && !found[file] {
			lost = append(lost, file)
		}
	}
	return lost
}

// noticeOldFiles tells of files that are given by name, as a shell does for a glob, and are not the table's rows.
func (r *reading) noticeOldFiles(t *versionedTable, log *deltalog.Log) {
	var old []string
	for _, f := range t.files {
		if !log.Files[f.inside] {
			old = append(old, f.Path)
		}
	}
	if len(old) > 0 {
		r.notice(fmt.Sprintf("read files that are no current part of the Delta table %s: %s; DeltaTable(path).file_uris() lists those that are", t.root, paths.List(old)))
	}
	if log.DeletedRows {
		r.notice(fmt.Sprintf("the Delta table %s marks rows of its files as deleted, and they are read all the same; to leave them out, %s", t.root, exportCure))
	}
}

// texts returns the values that a Parquet file has in one column, if it has the column.
func (r *reading) texts(ctx context.Context, path, name string) (values []string, err error) {
	files, _, err := paths.Expand([]string{path})
	if err != nil {
		return nil, err
	}
	req := r.unseen()
	req.format = "parquet"
	req.want(table.Text, "", name)
	blocks, _, err := hold(ctx, files, req)
	if isAbsent(err) {
		return nil, nil
	}
	for _, h := range blocks {
		for i := range h.Len {
			if !h.Columns[0].IsMissing(i) {
				values = append(values, h.Columns[0].Text(i))
			}
		}
	}
	return values, err
}
