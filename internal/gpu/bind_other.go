//go:build !cuda || !linux

package gpu

import "errors"

// Built says whether this program can use a GPU.
const Built = false

var (
	ptx      string
	goString func(*byte) string
)

func bind(any) error {
	return errors.New("this build has no CUDA; only one for Linux with -tags cuda has")
}
