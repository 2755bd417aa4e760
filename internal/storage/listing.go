package storage

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"
)

func (s *Session) statRemote(name string) (fs.FileInfo, error) {
	object, headErr := s.findObject(name)
	if object != nil && object.Size > 0 { // An empty one may only mark a folder.
		return info{path.Base(name), object}, s.checkNotFolderToo(name)
	}
	// The answer to a HEAD has no body, so it is a listing that tells a missing bucket or a wrong key.
	isFolder, err := s.findFolder(name)
	switch {
	case isFolder:
		return info{name: path.Base(name)}, nil
	case object != nil:
		return info{path.Base(name), object}, nil
	}
	return nil, cmp.Or(err, headErr, failureAt(name, fs.ErrNotExist))
}

func (s *Session) checkNotFolderToo(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known.folders[name] == nil {
		return nil
	}
	return &Error{name, errors.New("this is both an object and a folder of others; remove one, or give each by itself, the folder with a slash at its end")}
}

// findObject returns nil if there is none.
func (s *Session) findObject(name string) (*Entry, error) {
	if err := s.connect(name); err != nil {
		return nil, err
	}
	bucket, key := bucketAndKey(name)
	if key == "" || strings.HasSuffix(key, "/") {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known.ready()
	if object, asked := s.known.objects[name]; asked || s.known.covers(name) {
		return object, nil
	}
	object, err := s.store.Head(s.ctx, bucket, key)
	if errors.Is(err, fs.ErrNotExist) {
		s.known.objects[name] = nil
		return nil, nil
	}
	if err != nil {
		return nil, failureAt(name, err)
	}
	s.known.add(scheme+bucket, object)
	return s.known.objects[name], nil
}

// findFolder reports whether any object lies under a name. A bucket is a folder even if it is empty.
func (s *Session) findFolder(name string) (bool, error) {
	if err := s.connect(name); err != nil {
		return false, err
	}
	folder := strings.TrimRight(name, "/")
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known.ready()
	if names, asked := s.known.folders[folder]; asked || s.known.covers(folder+"/") {
		return names != nil, nil
	}
	if err := s.list(folder+"/", true); err != nil {
		return false, failureAt(name, err)
	}
	if s.known.folders[folder] == nil {
		s.known.folders[folder] = nil
	}
	return s.known.folders[folder] != nil, nil
}

// readRemoteDir lists all depths at once, since a request for each folder would take far longer.
func (s *Session) readRemoteDir(name, start string) ([]fs.DirEntry, error) {
	if err := s.connect(name); err != nil {
		return nil, err
	}
	folder := strings.TrimRight(name, "/")
	prefix := folder + "/" + start
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known.ready()
	if s.known.covers(prefix) {
		return s.known.entries(folder), nil
	}
	if err := s.list(prefix, false); err != nil {
		return nil, failureAt(name, err)
	}
	s.known.listed = append(s.known.listed, prefix)
	return s.known.entries(folder), nil
}

// list notes the objects whose paths start with a prefix. The caller holds mu.
func (s *Session) list(prefix string, justFirst bool) error {
	bucket, start := bucketAndKey(prefix)
	objects, err := s.store.List(s.ctx, bucket, start, justFirst)
	if err != nil {
		return err
	}
	s.known.add(scheme+bucket, Entry{})
	for _, object := range objects {
		s.known.add(scheme+bucket, object)
	}
	return nil
}
