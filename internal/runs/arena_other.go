//go:build !linux

package runs

func hugeSlab(size int) []byte { return uncleared(size) }
