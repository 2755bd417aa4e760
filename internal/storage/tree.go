package storage

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
)

// A tree is what is known of the objects, as files in folders. All paths are whole, with no slash at the end.
type tree struct {
	objects map[string]*Entry          // nil for one that is known not to be
	folders map[string]map[string]bool // the names seen in each; nil for one that is known not to be
	listed  []string                   // every object whose path starts with one of these is known
}

func (t *tree) ready() {
	if t.objects == nil {
		t.objects = map[string]*Entry{}
		t.folders = map[string]map[string]bool{}
	}
}

func (t *tree) covers(prefix string) bool {
	return slices.ContainsFunc(t.listed, func(listed string) bool { return strings.HasPrefix(prefix, listed) })
}

// add notes an object of a bucket, and the folders above it. An object keeps the version that was seen first.
func (t *tree) add(root string, object Entry) {
	path := root
	for rest := object.Key; ; {
		if t.folders[path] == nil {
			t.folders[path] = map[string]bool{}
		}
		if strings.Trim(rest, "/") == "" { // A key that ends in a slash only marks its folder.
			return
		}
		name, below, isFolder := cutName(rest)
		t.folders[path][name] = true
		path += "/" + name
		if !isFolder {
			break
		}
		rest = below
	}
	if t.objects[path] == nil {
		t.objects[path] = &object
	}
}

// cutName splits off the first name of a key. Where slashes are doubled, the name starts with the further ones.
func cutName(key string) (name, rest string, isFolder bool) {
	slashes := len(key) - len(strings.TrimLeft(key, "/"))
	name, rest, isFolder = strings.Cut(key[slashes:], "/")
	return key[:slashes+len(name)], rest, isFolder
}

// entries lists what is known of a folder, in the order of the names.
func (t *tree) entries(folder string) (entries []fs.DirEntry) {
	for _, name := range slices.Sorted(maps.Keys(t.folders[folder])) {
		path := folder + "/" + name
		entry := info{name: name}
		if t.folders[path] == nil {
			entry.object = t.objects[path]
		}
		entries = append(entries, fs.FileInfoToDirEntry(entry))
	}
	return entries
}

// An info is the fs.FileInfo of an object or, without one, of a folder.
type info struct {
	name   string
	object *Entry
}

func (i info) Name() string     { return i.name }
func (i info) IsDir() bool      { return i.object == nil }
func (info) ModTime() time.Time { return time.Time{} }
func (info) Sys() any           { return nil }

func (i info) Size() int64 {
	if i.IsDir() {
		return 0
	}
	return i.object.Size
}

func (i info) Mode() fs.FileMode {
	if i.IsDir() {
		return fs.ModeDir
	}
	return 0
}
