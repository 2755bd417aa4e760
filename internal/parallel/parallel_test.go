package parallel

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestForReturnsTheLowestFailure(t *testing.T) {
	laterFailed := make(chan struct{})
	err := For(t.Context(), 2, 100, func(_, task int) error {
		switch task {
		case 3:
			<-laterFailed
		case 7:
			close(laterFailed)
		default:
			return nil
		}
		return fmt.Errorf("task %d", task)
	})
	if err == nil || err.Error() != "task 3" {
		t.Errorf("got %v, want task 3", err)
	}
}

func TestForRecovers(t *testing.T) {
	err := For(t.Context(), 4, 4, func(_, _ int) error { panic("boom") })
	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("got %v, want the panic as an error", err)
	}
}

func TestForStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ran := 0
	err := For(ctx, 1, 100, func(_, _ int) error { ran++; cancel(); return nil })
	if !errors.Is(err, context.Canceled) || ran != 1 {
		t.Errorf("got %v after %d tasks, want cancellation after 1", err, ran)
	}
}
