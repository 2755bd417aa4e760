package paths

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/storage"
)

// maxDepth stops a loop of links.
const maxDepth = 32

func tooDeep(path string) error {
	return fmt.Errorf("%s: folders nest deeper than the limit of %d; remove any link that leads back up", path, maxDepth)
}

// isMarker reports whether a name is that of a file that Hadoop writes beside the data.
func isMarker(name string) bool { return name == "_SUCCESS" || strings.HasSuffix(name, ".crc") }

// Hidden reports whether Spark and Hive pass over a file or folder of this name.
func Hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") || isMarker(name)
}

// walk adds a file that is not empty, or those under a folder in the order of their names.
// top is the folder that the walk began in, if any.
func (s *search) walk(path, top string, depth int) error {
	info, err := s.session.Stat(path)
	switch {
	case err != nil:
		return Error(path, err)
	case depth > maxDepth:
		return tooDeep(path)
	case info.Mode().IsRegular() && info.Size() > 0:
		return s.add(File{Path: path, Size: info.Size(), Folder: top}, info)
	case !info.IsDir():
		return nil
	case top == "":
		top = path
	}
	entries, err := s.session.ReadDir(path, "")
	if err != nil {
		return Error(path, err)
	}
	for _, entry := range entries {
		if Hidden(entry.Name()) {
			continue
		}
		if err := s.walk(storage.Join(path, entry.Name()), top, depth+1); err != nil {
			return err
		}
	}
	return nil
}
