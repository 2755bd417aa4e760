// Package wire frames the bytes of a saved state; docs/state-format.md describes it.
//
// A Writer and a Reader keep their first error, so that the code which walks a
// state can check once. After an error a Reader returns zeros.
package wire

import (
	"bytes"
	"hash/crc32"
	"io"
)

// Version is the newest format that this build reads, and the one that it writes.
const Version = 2

// FromPeer marks a stream as a running worker's state, and not one that was stored. If two
// workers hold the same rows, they get a notice and not a refusal, which would stop all of them.
type FromPeer struct{ io.Reader }

// A Kind is what a stream holds. It is the last byte of the magic number.
type Kind byte

// The kinds.
const (
	Evaluator Kind = 'E'
	Monitors  Kind = 'M'
	Piece     Kind = 'P' // of a shuffle; never stored
)

const (
	magic = "\x89assay\n"
	// maxFrame bounds what is read before a checksum vouches for it.
	maxFrame = 1 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// KindOf returns the kind of a stream that starts with head, or 0.
func KindOf(head []byte) Kind {
	if len(head) <= len(magic) || !bytes.HasPrefix(head, []byte(magic)) {
		return 0
	}
	return Kind(head[len(magic)])
}
