//go:build !linux

package exchange

func askHugePages([]byte) {}
