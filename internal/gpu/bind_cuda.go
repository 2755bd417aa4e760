//go:build cuda && linux

package gpu

import (
	_ "embed"
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Built says whether this program can use a GPU.
const Built = true

//go:embed kernels.ptx
var ptx string

var goString = unix.BytePtrToString

// bind sets each function of a struct to the driver's symbol in its tag.
func bind(calls any) error {
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return fmt.Errorf("no NVIDIA driver was found (%w)", err)
	}
	for field, value := range reflect.ValueOf(calls).Elem().Fields() {
		symbol, err := purego.Dlsym(library, field.Tag.Get("cu"))
		if err != nil {
			return fmt.Errorf("the NVIDIA driver lacks %s, and must be of CUDA 12 or later", field.Tag.Get("cu"))
		}
		purego.RegisterFunc(value.Addr().Interface(), symbol)
	}
	return nil
}
