// Package testfiles lays out files for tests.
package testfiles

import (
	"os"
	"path/filepath"
	"testing"
)

// Write makes the files in a new folder, and goes there.
func Write(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
