package storage

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
)

const scheme = "s3://"

// IsRemote reports whether a path is in an object store.
func IsRemote(path string) bool { return strings.HasPrefix(path, scheme) }

// Split returns the root of a remote path's bucket, and its key.
func Split(path string) (root, key string) {
	bucket, key, _ := strings.Cut(path[len(scheme):], "/")
	return scheme + bucket, key
}

func bucketAndKey(path string) (bucket, key string) {
	root, key := Split(path)
	return root[len(scheme):], key
}

// Join is filepath.Join, but leaves a remote path as it is written, since a key may have any characters.
func Join(folder string, names ...string) string {
	if !IsRemote(folder) {
		return filepath.Join(append([]string{folder}, names...)...)
	}
	return strings.TrimRight(folder, "/") + "/" + strings.Join(names, "/")
}

// Dir is filepath.Dir. A bucket is its own folder.
func Dir(path string) string {
	if !IsRemote(path) {
		return filepath.Dir(path)
	}
	root, key := Split(path)
	return strings.TrimRight(root+"/"+key[:max(strings.LastIndexByte(key, '/'), 0)], "/")
}

var (
	bucketName = regexp.MustCompile(`^[\w.-]+$`)
	// A secret may hold any character, so all that follows is hidden too.
	keysInURL     = regexp.MustCompile(`(?s)^(\w\w+:/+)[^/]*[:@].*`)
	optionsInURL  = regexp.MustCompile(`(?s)^(\w\w+:/.*\?)[\w-]*(?i:key|secret|token|signature|credential|endpoint|algorithm|region)[\w-]*=.*`)
	anotherScheme = regexp.MustCompile(`^\w\w+://|^s3:[/\\]`)
)

// Shown returns a path for a message, without any keys that were written into it.
func Shown(path string) string {
	return optionsInURL.ReplaceAllString(keysInURL.ReplaceAllString(path, "$1..."), "$1...")
}

// Check refuses a URL that is not one of an object. It looks at the name alone.
func Check(path string) error {
	if !IsRemote(path) {
		return checkScheme(path)
	}
	bucket, _ := bucketAndKey(path)
	switch {
	case Shown(path) != path:
		return &Error{path, errors.New("a path cannot hold keys, a host or options; write s3://bucket/key, and set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL")}
	case !bucketName.MatchString(bucket):
		return &Error{path, errors.New("this names no bucket; write s3://bucket/key, with any wildcard in the key")}
	}
	return nil
}

func checkScheme(path string) error {
	if !anotherScheme.MatchString(path) || existsOnDisk(path) {
		return nil
	}
	return &Error{path, errors.New("the only kind of URL is s3://bucket/key, which in Python is a str and no Path; " +
		"for another store, set AWS_ENDPOINT_URL to its S3 interface, or copy the files here")}
}
