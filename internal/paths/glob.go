package paths

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/storage"
)

// A matcher finds what a glob matches.
type matcher struct {
	session *storage.Session
	failure error // of a store
	found   map[string]bool
	closed  []string // folders that may not be read
}

// glob adds what a pattern matches. notFound is the error of the pattern as a path.
func (s *search) glob(pattern string, notFound error) error {
	if !strings.ContainsAny(pattern, wildcards) {
		return Error(pattern, notFound)
	}
	m := &matcher{session: s.session, found: map[string]bool{}}
	if err := m.match(splitPattern(pattern)); err != nil {
		return err
	}
	if m.failure != nil {
		return m.failure
	}
	if len(m.found) == 0 {
		return Error(pattern, notFound)
	}
	if m.closed != nil {
		slices.Sort(m.closed)
		closed := List(slices.Compact(m.closed))
		s.notices = append(s.notices, fmt.Sprintf("%s passed over folders that may not be read: %s", pattern, closed))
	}
	for _, match := range slices.SortedFunc(maps.Keys(m.found), inWalkOrder) {
		if m.covers(match) {
			continue
		}
		if err := s.walk(match, "", 0); err != nil {
			return err
		}
	}
	return nil
}

func inWalkOrder(a, b string) int {
	const separator = string(filepath.Separator)
	return strings.Compare(strings.ReplaceAll(a, separator, "\x00"), strings.ReplaceAll(b, separator, "\x00"))
}

// covers reports whether the walk of another match finds this one, as it may with **.
func (m *matcher) covers(path string) bool {
	for !Hidden(filepath.Base(path)) && path != storage.Dir(path) {
		path = storage.Dir(path)
		if m.found[path] {
			return true
		}
	}
	return false
}

const (
	wildcards = `*?[\`
	anyDepth  = "**"
)

// splitPattern returns the folder that a pattern starts in, and its parts.
func splitPattern(pattern string) (start string, parts []string) {
	start, rest := splitRoot(pattern)
	for part := range strings.SplitSeq(rest, "/") {
		if strings.HasPrefix(part, anyDepth) {
			if len(parts) == 0 || parts[len(parts)-1] != anyDepth {
				parts = append(parts, anyDepth)
			}
			if part == anyDepth {
				continue
			}
		}
		if part != "" {
			parts = append(parts, strings.Replace(part, anyDepth, "*", 1)) // So **.csv is **/*.csv.
		}
	}
	return start, parts
}

func splitRoot(pattern string) (root, rest string) {
	if storage.IsRemote(pattern) {
		return storage.Split(pattern)
	}
	root = filepath.VolumeName(pattern)
	rest = filepath.ToSlash(pattern[len(root):])
	if strings.HasPrefix(rest, "/") {
		root += string(filepath.Separator)
	}
	return filepath.Clean(root), rest
}

func (m *matcher) match(path string, parts []string) error { return m.matchAt(path, parts, 0) }

// matchAt matches parts under path, which lies depth folders into a **.
func (m *matcher) matchAt(path string, parts []string, depth int) error {
	switch {
	case depth > maxDepth:
		return tooDeep(path)
	case len(parts) == 0 || len(parts) == 1 && parts[0] == anyDepth:
		_, err := m.session.Lstat(path)
		if m.reached(storage.Dir(path), err) && !isMarker(filepath.Base(path)) {
			m.found[path] = true
		}
		return nil
	case !strings.ContainsAny(parts[0], wildcards):
		return m.match(storage.Join(path, parts[0]), parts[1:])
	case parts[0] == anyDepth:
		if err := m.match(path, parts[1:]); err != nil {
			return err
		}
	}
	for _, entry := range m.entries(path, parts[0][:strings.IndexAny(parts[0], wildcards)]) {
		needsFolder := len(parts) > 1
		if !matches(parts[0], entry.Name()) || needsFolder && entry.Type().IsRegular() {
			continue
		}
		var err error
		inner := storage.Join(path, entry.Name())
		if parts[0] == anyDepth {
			err = m.matchAt(inner, parts, depth+1)
		} else {
			err = m.match(inner, parts[1:])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// entries lists a folder, or at least the names that begin with start. Anything else has none, and is not opened, since a pipe would block.
func (m *matcher) entries(path, start string) []fs.DirEntry {
	if storage.IsRemote(path) {
		entries, err := m.session.ReadDir(path, start)
		m.reached(path, err)
		return entries
	}
	info, err := os.Stat(path)
	if !m.reached(storage.Dir(path), err) || !info.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		m.closed = append(m.closed, path)
	}
	return entries
}

// reached reports whether a look into a folder found something, and notes the folder if it is closed.
func (m *matcher) reached(folder string, err error) bool {
	m.failure = cmp.Or(m.failure, storage.Failure(err))
	if errors.Is(err, fs.ErrPermission) {
		m.closed = append(m.closed, folder)
	}
	return err == nil
}

// matches passes over a hidden name, unless the pattern spells out its first character.
func matches(pattern, name string) bool {
	if Hidden(name) && pattern[0] != name[0] {
		return false
	}
	ok, _ := filepath.Match(pattern, name) // A bad pattern matches nothing.
	return ok
}
