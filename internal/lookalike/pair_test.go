package lookalike

import (
	"strings"
	"testing"
)

func TestFirstPair(t *testing.T) {
	for values, want := range map[string]string{"a|b|a": "", "A|b|A": "", "b|a|B|A": "b|B", "1.|2|1": "1.|1"} {
		if got := strings.Join(FirstPair(strings.Split(values, "|")), "|"); got != want {
			t.Errorf("%s: got %q", values, got)
		}
	}
}
