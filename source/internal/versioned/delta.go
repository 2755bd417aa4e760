package versioned

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/source/internal/deltalog"
)

// checkDelta lets a Delta table be read if its log shows only appends.
func (f *tableFinder) checkDelta(t *versionedTable) (foreign []tableFile, err error) {
	log, err := deltalog.Read(f.session, t.root, f.readColumn)
	if t.picked() {
		if err == nil { // Files that are given by name need no log.
			f.noticeOldFiles(t, log)
		}
		return nil, nil
	}
	switch {
	case storage.Failure(err) != nil:
		return nil, storage.Failure(err)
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
	if lost := t.lostFiles(log, f.realFolder); len(lost) > 0 {
		return nil, t.refuse("whose log lists files that are not in its folder: "+paths.List(lost), "copy the table again, or "+exportCure)
	}
	var unlisted []string
	for _, file := range t.files {
		if log.Files[file.inside] {
			continue
		}
		foreign = append(foreign, file)
		if !strings.HasPrefix(file.inside, deltaLog+"/") {
			unlisted = append(unlisted, file.Path)
		}
	}
	if len(unlisted) > 0 {
		f.notice(fmt.Sprintf("passed over files that the log of the Delta table %s does not list: %s; to read one, give it by name",
			t.root, paths.List(unlisted)))
	}
	return foreign, nil
}

// lostFiles returns those that the log lists in the folders that were read, and that were not found.
func (t *versionedTable) lostFiles(log *deltalog.Log, realFolder func(string) string) (lost []string) {
	found := map[string]bool{}
	folders := map[string]bool{}
	for _, file := range t.files {
		found[file.inside] = true
		if file.Folder == "" {
			continue
		}
		if inside, ok := within(t.root, realFolder(file.Folder)); ok {
			folders[inside] = true
		} else {
			folders["."] = true
		}
	}
	for _, file := range slices.Sorted(maps.Keys(log.Files)) {
		if !found[file] && liesIn(file, folders) {
			lost = append(lost, file)
		}
	}
	return lost
}

// liesIn reports whether a file is under any of some folders. All are paths from the table's root.
func liesIn(file string, folders map[string]bool) bool {
	for at, c := range file {
		if c == '/' && folders[file[:at]] {
			return true
		}
	}
	return folders["."]
}

// noticeOldFiles tells of files that are given by name, as a shell does for a glob, and are not the table's rows.
func (f *tableFinder) noticeOldFiles(t *versionedTable, log *deltalog.Log) {
	var old []string
	for _, file := range t.files {
		if !log.Files[file.inside] {
			old = append(old, file.Path)
		}
	}
	if len(old) > 0 {
		f.notice(fmt.Sprintf("read files that are no current part of the Delta table %s: %s; DeltaTable(path).file_uris() lists those that are",
			t.root, paths.List(old)))
	}
	if log.DeletedRows {
		f.notice(fmt.Sprintf("the Delta table %s marks rows of its files as deleted, and they are read all the same; to leave them out, %s",
			t.root, exportCure))
	}
}
