package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

const maxNesting = 64

// A leaf is a column that holds values.
type leaf struct {
	*format.SchemaElement
	name   string // its path, joined by dots
	index  int
	maxDef uint32 // the definition level of a value that is present
	maxRep uint32 // how many lists it is in

	stored  column.Kind
	convert converter   // nil if the values are what they stand for
	kind    column.Kind // after convert, if numbers are wanted
	width   int         // of its lists, or 1
	share   int64       // the most bytes that one page may expand to
	isLabel bool        // so that small whole numbers may come as Uint8

	vectorFields []leaf // the type, size and indices, if it is the values of a vector
}

func readSchema(elements []format.SchemaElement) ([]leaf, error) {
	var leaves []leaf
	next := 1
	var walk func(parent leaf, children int32, depth int) error
	walk = func(parent leaf, children int32, depth int) error {
		if depth > maxNesting {
			return unsupported{fmt.Errorf("the schema nests deeper than the limit of %d; flatten it", maxNesting)}
		}
		for range children {
			if next == len(elements) {
				return errors.New("the schema ends early")
			}
			l := parent.child(&elements[next], depth > 0, children == 1)
			l.index = len(leaves)
			next++
			if l.NumChildren.V == 0 && l.Type.Valid {
				leaves = append(leaves, l)
				continue
			}
			if err := walk(l, l.NumChildren.V, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	if len(elements) == 0 {
		return nil, errors.New("there is no schema")
	}
	err := walk(leaf{}, elements[0].NumChildren.V, 0)
	return leaves, err
}

// child returns a field of a group, with its name and levels. nested is false if the group is the root.
func (l *leaf) child(element *format.SchemaElement, nested, onlyChild bool) leaf {
	c := *l
	c.SchemaElement = element
	if element.RepetitionType.V != format.Required {
		c.maxDef++
	}
	repeated := element.RepetitionType.V == format.Repeated
	if repeated {
		c.maxRep++
	}
	wrapsElements := repeated && nested && onlyChild
	if l.maxRep > 0 || wrapsElements { // A list has one name, whatever lies inside it.
		return c
	}
	if nested {
		c.name += "."
	}
	c.name += element.Name
	return c
}

func (l *leaf) converted(types ...deprecated.ConvertedType) bool {
	return l.ConvertedType.Valid && slices.Contains(types, l.ConvertedType.V)
}

var storedKinds = map[format.Type]column.Kind{
	format.Boolean: column.Bool, format.Int32: column.Int32, format.Int64: column.Int64,
	format.Float: column.Float32, format.Double: column.Float64,
	format.ByteArray: column.String, format.FixedLenByteArray: column.String, format.Int96: column.String,
}

// choose settles how to read the column.
func (l *leaf) choose(use table.Use) error {
	l.vectorFields = slices.Clone(l.vectorFields)
	for i := range l.vectorFields {
		l.vectorFields[i].share = l.share
		if err := l.vectorFields[i].choose(table.Number); err != nil {
			return err
		}
	}
	l.stored = storedKinds[l.Type.V]
	if l.stored == column.None {
		return fmt.Errorf("type %v cannot be read; store it as integers, floats, booleans or text", l.Type.V)
	}
	if l.maxRep > 1 {
		return errors.New("lists of lists cannot be read; store a plain list in each row")
	}
	integer, _ := l.LogicalType.Value.(*format.IntType)
	if integer != nil && !integer.IsSigned || l.converted(deprecated.Uint32, deprecated.Uint64) {
		l.stored = unsigned(l.stored)
	}
	l.kind = l.stored
	l.width = 1
	l.convert = l.converter(use)
	if l.convert != nil {
		return table.Contain(func() error {
			s := new(column.Scratch)
			l.kind = l.convert(s.Column(l.stored, 0), s).Kind
			return nil
		})
	}
	return nil
}

func unsigned(kind column.Kind) column.Kind {
	switch kind {
	case column.Int32:
		return column.Uint32
	case column.Int64:
		return column.Uint64
	}
	return kind
}
