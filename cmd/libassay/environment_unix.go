//go:build unix

package main

// extern char **environ;
// static char *variable(int i) { return environ ? environ[i] : 0; }
import "C"

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/storage"
)

// Go copies the environment when the library is loaded, and a host program such as Python may set its keys later.
func init() {
	connect := storage.Connect
	storage.Connect = func(ctx context.Context) (storage.Store, error) {
		if err := copyEnvironment("AWS_"); err != nil {
			return nil, err
		}
		return connect(ctx)
	}
}

// copyEnvironment gives Go the host's variables that start with a prefix.
func copyEnvironment(prefix string) error {
	var hosts []string
	for i := C.int(0); C.variable(i) != nil; i++ {
		hosts = append(hosts, C.GoString(C.variable(i)))
	}
	own := os.Environ()
	for _, entry := range own {
		name, _, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, prefix) || slices.Contains(hosts, entry) {
			continue
		}
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	for _, entry := range hosts {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, prefix) || slices.Contains(own, entry) {
			continue
		}
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}
