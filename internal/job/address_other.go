//go:build !linux

package job

import "math"

func addressRoom() int64 { return math.MaxInt64 }
