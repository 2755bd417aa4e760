//go:build !linux

package state

func hugeSlab(size int) []byte { return make([]byte, size) }
