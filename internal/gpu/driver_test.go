//go:build cuda && linux

package gpu

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unsafe"
)

// StandIn is what only the stand-in driver can be asked.
type StandIn struct {
	Calls       func() string       `cu:"standin_calls"`
	Fail        func(nth int) int   `cu:"standin_fail"`
	Capacity    func(bytes uintptr) `cu:"standin_capacity"`
	Held        func() int          `cu:"standin_held"`
	Launches    func() int          `cu:"standin_launches"`
	LastDevice  func() int          `cu:"standin_last_device"`
	BytesToHost func() int          `cu:"standin_bytes_to_host"`
}

// NeedStandIn skips the test on a real driver.
func NeedStandIn(t *testing.T) (s StandIn) {
	if bind(&s) != nil {
		t.Skip("needs the stand-in driver")
	}
	return s
}

func TestCallsMatchTheHeader(t *testing.T) {
	var got strings.Builder
	for field := range reflect.TypeFor[driver]().Fields() {
		fmt.Fprintf(&got, " %s:", field.Tag.Get("cu"))
		for argument := range field.Type.Ins() {
			fmt.Fprint(&got, min(argument.Size(), 8)) // A string goes as a pointer.
		}
	}
	if want := NeedStandIn(t).Calls(); got.String() != want {
		t.Errorf("the calls are\n%s\nand cuda.h has\n%s", &got, want)
	}
}

// The stand-in lays the arguments out with another compiler than a GPU's.
func TestArgumentsMatchThePTX(t *testing.T) {
	scan, pass, top := sizeOf[scanArgs](), sizeOf[passArgs](), sizeOf[topArgs]()
	want := map[string][]int{"survey": {scan, sizeOf[deviceColumn]()}, "pack": {sizeOf[packArgs]()}, "make_keys": {sizeOf[keysArgs]()},
		"count_digits": {pass}, "scan_digits": {scan, int(unsafe.Sizeof(passArgs{}.counts))}, "scatter_digits": {pass}, "mark_edges": {sizeOf[edgesArgs]()},
		"tiers": {scan, sizeOf[tiersArgs]()}, "pairs": {scan, sizeOf[pairsArgs]()}, "count_top": {scan, top}, "gather_top": {top}}
	got := map[string][]string{}
	for _, m := range regexp.MustCompile(`\.param \.align 8 \.b8 (\w+)_param_\d\[(\d+)\]`).FindAllStringSubmatch(ptx, -1) {
		got[m[1]] = append(got[m[1]], m[2])
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the PTX has %v, and Go %v", got, want)
	}
}
