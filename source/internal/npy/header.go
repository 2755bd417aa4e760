package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/table"
)

// Magic starts a .npy file.
const Magic = "\x93NUMPY"

const (
	maxHeader = 1 << 20
	maxRecord = 16 << 20
)

// A field is some adjacent values in each row of an array.
type field struct {
	name   string
	kind   byte // as NumPy writes it: b, i, u, f, S, U, M or V
	size   int  // of a value, in bytes
	big    bool
	unit   string // of a time
	width  int
	offset int
}

// A header describes an array as rows of fields.
type header struct {
	fields  []field
	named   bool // it is structured
	rows    int64
	record  int // bytes in a row
	fortran bool
	length  int64 // of the header itself
}

// The header is a Python literal that NumPy always writes in the same few forms.
var (
	descrPattern   = regexp.MustCompile(`'descr':\s*('[^']*'|\[.*\])`)
	shapePattern   = regexp.MustCompile(`'shape':\s*\(([\d\sL,]*)\)`)
	fortranPattern = regexp.MustCompile(`'fortran_order':\s*True`)
	fieldPattern   = regexp.MustCompile(`^\s*\(('[^']*'|"[^"]*"),\s*'([^']*)'(?:,\s*\(([\d\s,]*)\))?\),?`)
	typePattern    = regexp.MustCompile(`^([<>|=])([a-zA-Z])(\d{0,7})(?:\[(\w+)\])?$`)
)

var errHeader = errors.New("the NumPy header does not decode: " + table.DamagedCure)

// readLiteral returns the text of the header, and how many bytes the header takes.
func readLiteral(r io.Reader) (text []byte, length int64, err error) {
	var start [12]byte // the magic, the version, and the text's length in 2 bytes or, from version 2, in 4
	length = 10
	_, err = io.ReadFull(r, start[:length])
	if err != nil || string(start[:6]) != Magic {
		return nil, 0, errHeader
	}
	if start[6] > 1 {
		if _, err := io.ReadFull(r, start[length:]); err != nil {
			return nil, 0, errHeader
		}
		length = 12
	}
	text = make([]byte, min(binary.LittleEndian.Uint32(start[8:]), maxHeader+1))
	_, err = io.ReadFull(r, text)
	if err != nil || len(text) > maxHeader {
		return nil, 0, errHeader
	}
	return text, length + int64(len(text)), nil
}

// readHeader checks what the header claims against the size of the whole array file.
func readHeader(r io.Reader, size int64) (h header, err error) {
	text, length, err := readLiteral(r)
	if err != nil {
		return h, err
	}
	h.length = length
	h.fortran = fortranPattern.Match(text)
	descr := descrPattern.FindSubmatch(text)
	shape := shapePattern.FindSubmatch(text)
	if descr == nil || shape == nil {
		return h, errHeader
	}
	dims := dimensions(string(shape[1]))
	h.named = descr[1][0] == '['
	if len(dims) == 0 || len(dims) > 2 || h.named && len(dims) > 1 {
		return h, fmt.Errorf("the array has %d dimensions; save one of rows, or of rows and columns", len(dims))
	}
	h.rows = dims[0]
	if err := h.readFields(string(descr[1][1:len(descr[1])-1]), dims[1:]); err != nil {
		return h, err
	}
	if h.record == 0 || h.rows > math.MaxInt64/int64(h.record) || h.rows*int64(h.record) != size-h.length {
		return h, fmt.Errorf("the header claims %d rows of %d bytes, and %d bytes follow it: %s",
			h.rows, h.record, size-h.length, table.DamagedCure)
	}
	return h, nil
}

func dimensions(text string) (dims []int64) {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.ParseInt(word, 10, 64) // Too large a one comes back as the largest.
		dims = append(dims, n)
	}
	return dims
}

func (h *header) readFields(descr string, dims []int64) error {
	if !h.named {
		return h.addField("", descr, dims)
	}
	for strings.TrimSpace(descr) != "" {
		m := fieldPattern.FindStringSubmatch(descr)
		if m == nil {
			return errors.New("the array has fields within fields; save plain ones")
		}
		if err := h.addField(m[1][1:len(m[1])-1], m[2], dimensions(m[3])); err != nil {
			return err
		}
		descr = descr[len(m[0]):]
	}
	return nil
}

func (h *header) addField(name, typ string, dims []int64) error {
	m := typePattern.FindStringSubmatch(typ)
	if m == nil || m[2] == "O" {
		return fmt.Errorf("type %.20q cannot be read, and Python objects never are; save numbers, or text with astype(str)", typ)
	}
	f := field{name: name, kind: m[2][0], big: m[1] == ">", unit: m[4], width: 1, offset: h.record}
	f.size, _ = strconv.Atoi(m[3])
	if f.kind == 'U' {
		f.size *= 4
	}
	if len(dims) > 1 || len(dims) == 1 && (dims[0] < 1 || dims[0] > table.MaxList) {
		return fmt.Errorf("a row has the shape %v; save from 1 to %d values in each", dims, table.MaxList)
	}
	if len(dims) == 1 {
		f.width = int(dims[0])
	}
	h.record += f.size * f.width
	if h.record > maxRecord {
		return fmt.Errorf("a row is longer than the limit of %d MiB; save only the columns that are needed", maxRecord>>20)
	}
	h.fields = append(h.fields, f)
	return nil
}
