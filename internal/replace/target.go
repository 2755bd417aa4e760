package replace

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/storage"
)

// descriptorPath matches the name of an open descriptor, with the id of its process, if it has one, and its number.
var descriptorPath = regexp.MustCompile(`^/(?:dev|proc/(\d+)(?:/task/\d+)?)/fd/(\d+)$`)

// maxLinks stops a loop of links, as it does in Linux.
const maxLinks = 40

// Target follows the links of a path, to a file that may not exist yet. It stops
// at a descriptor, since the file behind that belongs to whoever opened it.
func Target(path string) string {
	if storage.IsRemote(path) {
		return path
	}
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder = paths.Real(folder)
		path = filepath.Join(folder, name)
		next, err := os.Readlink(path)
		if err != nil || descriptorPath.MatchString(path) {
			break
		}
		path = next
		if !filepath.IsAbs(next) {
			path = folder + string(filepath.Separator) + next // Join would resolve .. before the links.
		}
	}
	return path
}

// InPlace reports whether a path must be written to, and not replaced.
func InPlace(path string) bool {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return true
	}
	return descriptorPath.MatchString(Target(path))
}
