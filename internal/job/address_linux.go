package job

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"syscall"
)

// addressRoom returns how much more the process may map under ulimit -v and ulimit -d.
func addressRoom() int64 {
	var mapped, data, other int64 // in pages, and 0 if they cannot be read
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Fscan(bytes.NewReader(statm), &mapped, &other, &other, &other, &other, &data)
	return min(roomUnder(syscall.RLIMIT_AS, mapped), roomUnder(syscall.RLIMIT_DATA, data))
}

func roomUnder(resource int, pagesUsed int64) int64 {
	const toCome = 256 << 20 // The heap is mapped 64 MiB at a time, and so is the C heap of each new thread.
	var limit syscall.Rlimit
	err := syscall.Getrlimit(resource, &limit)
	if err != nil || limit.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(limit.Cur) - pagesUsed*int64(os.Getpagesize()) - toCome
}
