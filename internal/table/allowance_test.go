package table

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
)

func TestTheCapThatARefusalNamesHasRoom(t *testing.T) {
	for _, bytes := range []int64{ordinary + 1, 100<<20 + 3, 2 << 30} {
		_, advice, _ := strings.Cut((&TooLarge{Bytes: bytes}).Error(), "--memory ")
		var mebibytes int64
		_, err := fmt.Sscanf(advice, "%dMiB", &mebibytes)
		if err != nil || !NewAllowance(mebibytes<<20, 1).Holds(bytes) || NewAllowance((mebibytes-3)<<20, 1).Holds(bytes) {
			t.Errorf("%d bytes get the advice %q", bytes, advice)
		}
	}
}

func TestLargeTasksTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := NewAllowance(100<<20, 2)
		release := a.Take(40 << 20)
		a.Take(ordinary) // never waits
		second := make(chan func(), 1)
		go func() { second <- a.Take(40 << 20) }()
		synctest.Wait()
		if len(second) > 0 {
			t.Error("two tasks hold more than the allowance")
		}
		release()
		<-second
	})
}
