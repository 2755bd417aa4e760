// Package paths finds the files that names, folders and globs stand for.
package paths

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/storage"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A File is one input.
type File struct {
	Path string
	Size int64 // -1 for a pipe
	// Given is the name, folder or glob that stands for it.
	Given string
	// Folder is the folder that was read whole to find it, if any.
	Folder string
	// Session opens it.
	Session *storage.Session
}

// Name is what messages call it.
func (f File) Name() string {
	if f.Path == Stdin {
		return "stdin"
	}
	return f.Path
}

// Named reports whether the file was given by its own name.
func (f File) Named() bool { return f.Path == f.Given }

// Size returns the bytes in the files that paths stand for, or -1 if one is a pipe or cannot be found.
func Size(ctx context.Context, paths []string) int64 {
	var total int64
	for _, path := range paths {
		files, _, err := Expand(ctx, []string{path})
		if err != nil {
			return -1
		}
		for _, f := range files {
			if f.Size < 0 {
				return -1
			}
			total += f.Size
		}
	}
	return total
}

// Includes reports whether reading path, which may be a folder or a glob, would read target.
func Includes(ctx context.Context, path, target string) bool {
	if storage.IsRemote(path) != storage.IsRemote(target) {
		return false
	}
	targetInfo, err := storage.In(ctx).Stat(target)
	if err != nil || !targetInfo.Mode().IsRegular() {
		return false
	}
	files, _, _ := Expand(ctx, []string{path}) // Reading it will say what is wrong.
	return slices.ContainsFunc(files, func(f File) bool {
		if storage.IsRemote(f.Path) {
			return f.Path == target
		}
		info, err := os.Stat(f.Path)
		if f.Path == Stdin {
			info, err = os.Stdin.Stat()
		}
		return err == nil && os.SameFile(info, targetInfo)
	})
}

// Error words a failure to open a path.
func Error(path string, err error) error {
	if failure := storage.Failure(err); failure != nil {
		return failure
	}
	var ofPath *fs.PathError
	if errors.As(err, &ofPath) {
		err = ofPath.Err
	}
	return fmt.Errorf("%s: %w; check the path and its permissions", path, err)
}

// A search collects the files of some paths.
type search struct {
	session *storage.Session
	files   []File
	notices []string
	seen    map[identity]File
	given   string // the path that is being searched
}

// Expand returns the files of some paths in order, and notices of any that it
// passed over. It refuses a file that comes twice. It runs before any file is
// read, so that a mistyped last name does not wait for the others.
func Expand(ctx context.Context, paths []string) (files []File, notices []string, err error) {
	s := &search{session: storage.In(ctx), seen: map[identity]File{}}
	for _, path := range paths {
		if len(paths) > 1 && isMarker(filepath.Base(path)) && s.exists(path) { // A shell expands out/* to these too.
			continue
		}
		s.given = path
		if err := s.expand(path); err != nil {
			return nil, nil, err
		}
	}
	s.passOverEmptyFiles()
	s.noticeUnfinishedWork()
	return s.files, s.notices, nil
}

func (s *search) exists(path string) bool {
	_, err := s.session.Stat(path)
	return err == nil
}

func (s *search) expand(path string) error {
	if path == Stdin {
		info, err := os.Stdin.Stat()
		if err != nil {
			return Error("stdin", err)
		}
		return s.add(File{Path: path, Size: -1}, info)
	}
	if err := storage.Check(path); err != nil {
		return err
	}
	before := len(s.files)
	info, err := s.session.Stat(path)
	switch {
	case storage.Failure(err) != nil:
	case err != nil:
		err = s.glob(path, err)
	case info.IsDir():
		err = s.walk(path, path, 0)
	case info.Mode().IsRegular():
		err = s.add(File{Path: path, Size: info.Size()}, info)
	default:
		err = s.add(File{Path: path, Size: -1}, info)
	}
	if err == nil && len(s.files) == before {
		return fmt.Errorf("%s: there are no data files here; name the files, or the folder that holds them", path)
	}
	return err
}

func (s *search) add(f File, info fs.FileInfo) error {
	f.Given = s.given
	f.Session = s.session
	id := identity{path: f.Path}
	if !storage.IsRemote(f.Path) {
		id = identify(f.Path, info)
	}
	first, twice := s.seen[id]
	if twice && first.origin() == f.origin() {
		return fmt.Errorf("%s is given twice, so its rows would count twice; give it once", f.origin())
	}
	if twice {
		return fmt.Errorf("%s is the same file as %s, so its rows would count twice; give it once", f.origin(), first.origin())
	}
	s.seen[id] = f
	s.files = append(s.files, f)
	return nil
}

func (f File) origin() string {
	if f.Named() {
		return f.Name()
	}
	return fmt.Sprintf("%s (from %s)", f.Path, f.Given)
}

// passOverEmptyFiles drops the empty parts that a shell lists, unless there is nothing else.
func (s *search) passOverEmptyFiles() {
	var empty []string
	for _, f := range s.files {
		if f.Size == 0 {
			empty = append(empty, f.Path)
		}
	}
	if len(empty) == 0 || len(empty) == len(s.files) {
		return
	}
	s.files = slices.DeleteFunc(s.files, func(f File) bool { return f.Size == 0 })
	s.notices = append(s.notices, EmptyNotice(empty))
}

// EmptyNotice tells of files that were passed over for holding nothing.
func EmptyNotice(paths []string) string {
	return "passed over files that are empty: " + List(paths)
}

// noticeUnfinishedWork tells of a job's scratch folder that a shell has listed beside its output.
func (s *search) noticeUnfinishedWork() {
	var unfinished []string
	for _, f := range s.files {
		if slices.Contains(strings.Split(filepath.ToSlash(f.Path), "/"), "_temporary") {
			unfinished = append(unfinished, f.Path)
		}
	}
	if len(unfinished) > 0 && len(unfinished) < len(s.files) {
		s.notices = append(s.notices, "read files under _temporary, whose rows the finished files may hold too: "+List(unfinished)+
			"; to pass them over, give the job's folder, or put the glob in quotes")
	}
}

// List names the first few of some paths. They are not cut short, since their ends tell them apart.
func List(paths []string) string {
	const most = 3
	if len(paths) <= most {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
}
