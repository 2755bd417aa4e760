// Package teststore is a stand-in for S3 on loopback, which counts what it sends and can be made to misbehave.
package teststore

import (
	"bytes"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// The keys that clients are given, and the one bucket.
const (
	KeyID  = "AKIATESTKEYID"
	Secret = "test/secret+key"
	Bucket = "logs"
)

// A Store serves one bucket.
type Store struct {
	// Before, if set, sees each request first. It returns the writer to go on with, or nil if it has answered.
	Before func(w http.ResponseWriter, r *http.Request) http.ResponseWriter
	// Sent counts the bytes of objects, and Gets the requests for them.
	Sent, Gets atomic.Int64

	mu      sync.Mutex
	objects map[string]object
}

type object struct {
	data []byte
	tag  string
}

// Start serves an empty bucket until the test ends, and points the environment at it and nowhere else.
func Start(t *testing.T) *Store {
	s := &Store{objects: map[string]object{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", KeyID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", Secret)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	return s
}

func newObject(data []byte) object { return object{data, fmt.Sprintf(`"%x"`, sha256.Sum256(data))} }

// Put sets an object.
func (s *Store) Put(key string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects[key] = newObject(data)
}

// Get returns nil if there is no such object.
func (s *Store) Get(key string) []byte { return s.find(key).data }

func (s *Store) find(key string) object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.objects[key]
}

// Refuse answers as S3 does, with a message that repeats the keys, as some servers' do.
func Refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s %s</Message></Error>", code, KeyID, Secret)
}

func (s *Store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.Before != nil {
		w = s.Before(w, r)
	}
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	switch {
	case w == nil:
	case bucket != Bucket:
		Refuse(w, http.StatusNotFound, "NoSuchBucket")
	case r.Method == http.MethodPut:
		s.put(w, r, key)
	case key == "":
		s.list(w, r)
	default:
		s.get(w, r, key)
	}
}

func (s *Store) get(w http.ResponseWriter, r *http.Request, key string) {
	o := s.find(key)
	if o.tag == "" {
		Refuse(w, http.StatusNotFound, "NoSuchKey")
		return
	}
	if r.Method == http.MethodGet {
		s.Gets.Add(1)
	}
	w.Header().Set("ETag", o.tag)
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(counted{w, &s.Sent}, r, "", time.Time{}, bytes.NewReader(o.data))
}

type counted struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (c counted) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

func (s *Store) put(w http.ResponseWriter, r *http.Request, key string) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		Refuse(w, http.StatusBadRequest, "IncompleteBody")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if want := r.Header.Get("If-Match"); want != "" && want != s.objects[key].tag {
		Refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
		return
	}
	s.objects[key] = newObject(data)
	w.Header().Set("ETag", s.objects[key].tag)
}

type listed struct {
	Key, ETag string
	Size      int
}

type page struct {
	XMLName               xml.Name `xml:"ListBucketResult"`
	Contents              []listed
	IsTruncated           bool
	NextContinuationToken string `xml:",omitempty"`
}

func (s *Store) list(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	most, err := strconv.Atoi(query.Get("max-keys"))
	if err != nil {
		most = 1000
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var out page
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		if !strings.HasPrefix(key, query.Get("prefix")) || key <= query.Get("continuation-token") {
			continue
		}
		if len(out.Contents) == most {
			out.IsTruncated = true
			out.NextContinuationToken = out.Contents[most-1].Key
			break
		}
		out.Contents = append(out.Contents, listed{key, s.objects[key].tag, len(s.objects[key].data)})
	}
	_ = xml.NewEncoder(w).Encode(out)
}

// Cut returns a writer that drops its connection after some bytes of a body.
func Cut(w http.ResponseWriter, after int) http.ResponseWriter { return &cut{w, after} }

type cut struct {
	http.ResponseWriter
	left int
}

func (c *cut) Write(p []byte) (int, error) {
	n, err := c.ResponseWriter.Write(p[:min(len(p), c.left)])
	c.left -= n
	if n < len(p) {
		_ = http.NewResponseController(c.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}
