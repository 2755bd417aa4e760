//go:build !linux

package state

func hugeSlab(size int) []byte { return uncleared(size) }
