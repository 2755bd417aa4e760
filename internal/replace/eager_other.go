//go:build !linux

package replace

import "os"

func startWriteback(*os.File, int64, int64) {}
