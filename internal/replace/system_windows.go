package replace

import "os"

func openInPlace(path string) (*os.File, error) { return os.OpenFile(path, os.O_WRONLY, 0) }

// syncFolder does nothing, since os.File cannot sync a folder on Windows.
func syncFolder(string) error { return nil }
