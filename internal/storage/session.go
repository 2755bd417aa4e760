package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"
)

// A Session is one job's view of the files. It asks a store about each name once, and then holds
// to the versions that it was told, so that a second pass reads the bytes of the first or fails.
type Session struct {
	// Read holds the versions of the objects that were opened.
	Read Versions

	job context.Context

	connecting sync.Once
	store      Store
	connectErr error
	ctx        context.Context // of its requests
	cancel     func()
	watching   sync.WaitGroup

	mu    sync.Mutex
	known tree
}

type sessionKey struct{}

// Begin gives a context a session, unless it has one. end must follow.
func Begin(ctx context.Context) (_ context.Context, end func()) {
	if ctx.Value(sessionKey{}) != nil {
		return ctx, func() {}
	}
	s := &Session{job: ctx}
	return context.WithValue(ctx, sessionKey{}, s), s.end
}

// In returns the session of a context. Without one, only the disk can be reached.
func In(ctx context.Context) *Session {
	s, _ := ctx.Value(sessionKey{}).(*Session)
	return s
}

func (s *Session) end() {
	s.connecting.Do(func() { s.connectErr = context.Canceled })
	if s.cancel != nil {
		s.cancel()
	}
	s.watching.Wait() // The job's flag may lie in memory that its caller is about to free.
}

// connect readies the session for a request about a path.
func (s *Session) connect(path string) error {
	if err := Check(path); err != nil {
		return err
	}
	if s == nil || Connect == nil {
		return &Error{path, errors.New(`this program has no client for S3; import _ "github.com/assay-eval/assay/source/s3"`)}
	}
	s.connecting.Do(func() {
		s.ctx, s.cancel = context.WithCancel(s.job)
		if s.job.Done() == nil {
			s.watching.Go(s.watchJob)
		}
		s.store, s.connectErr = Connect(s.ctx)
	})
	return failureAt(path, s.connectErr)
}

// watchJob ends the requests of a job that says only by Err that it was stopped, as one from C does.
func (s *Session) watchJob() {
	for s.job.Err() == nil {
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
	s.cancel()
}

// Stat is os.Stat.
func (s *Session) Stat(path string) (fs.FileInfo, error) {
	if !IsRemote(path) {
		return os.Stat(path)
	}
	return s.statRemote(path)
}

// Lstat is os.Lstat.
func (s *Session) Lstat(path string) (fs.FileInfo, error) {
	if !IsRemote(path) {
		return os.Lstat(path)
	}
	return s.statRemote(path)
}

// IsFolder reports whether a path can be seen to be one.
func (s *Session) IsFolder(path string) bool {
	if IsRemote(path) {
		found, _ := s.findFolder(path)
		return found
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// ReadDir is os.ReadDir, but may leave out the names that do not begin with start.
func (s *Session) ReadDir(folder, start string) ([]fs.DirEntry, error) {
	if !IsRemote(folder) {
		return os.ReadDir(folder)
	}
	return s.readRemoteDir(folder, start)
}

// A File is an *os.File or an *Object.
type File interface {
	io.ReadCloser
	io.ReaderAt
}

// Open is os.Open.
func (s *Session) Open(path string) (File, error) {
	if IsRemote(path) {
		return s.OpenObject(path)
	}
	if err := Check(path); err != nil {
		return nil, err
	}
	return os.Open(path)
}

// ReadFile is os.ReadFile.
func ReadFile(ctx context.Context, path string) ([]byte, error) {
	ctx, end := Begin(ctx)
	defer end()
	file, err := In(ctx).Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	return io.ReadAll(file)
}

func existsOnDisk(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
