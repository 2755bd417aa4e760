package inner_test

import (
	"reflect"
	"testing"

	"github.com/assay-eval/assay/internal/inner"
)

type door = inner.Door[int]

type public struct{ door }

func TestOnlyOfOpensADoor(t *testing.T) {
	value := &public{inner.To(7)}
	if got := inner.Of(value); got != 7 {
		t.Errorf("got %d", got)
	}
	if n := reflect.TypeOf(value).NumMethod(); n != 0 {
		t.Errorf("users can call %d methods", n)
	}
}
