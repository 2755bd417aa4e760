package parquet

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/source/internal/table"
)

const maxNesting = 64

// A leaf is a column that holds values.
type leaf struct {
	*format.SchemaElement
	name   string // its path, joined by dots
	index  int
	maxDef uint32 // the definition level of a value that is present
	inList bool

	kind column.Kind // as read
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
			l := parent
			l.SchemaElement, l.index = &elements[next], len(leaves)
			next++
			if !l.inList && depth > 0 {
				l.name += "."
			}
			if !l.inList {
				l.name += l.Name
			}
			if l.RepetitionType.V != format.Required {
				l.maxDef++
			}
			if l.inList = l.inList || l.RepetitionType.V == format.Repeated; l.inList && !parent.inList && depth > 0 {
				l.name = parent.name
			}
			if l.NumChildren.V == 0 && l.Type.Valid {
				leaves = append(leaves, l)
			} else if err := walk(l, l.NumChildren.V, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	if len(elements) == 0 {
		return nil, errors.New("there is no schema")
	}
	return leaves, walk(leaf{}, elements[0].NumChildren.V, 0)
}

// choose sets the kind to read the column as.
func (l *leaf) choose(_ table.Use) error {
	const cure = "; store it as integers, floats, booleans or text"
	converted := func(types ...deprecated.ConvertedType) bool {
		for _, t := range types {
			if l.ConvertedType.Valid && l.ConvertedType.V == t {
				return true
			}
		}
		return false
	}
	integer, _ := l.LogicalType.Value.(*format.IntType)
	unsigned := integer != nil && !integer.IsSigned || converted(deprecated.Uint32, deprecated.Uint64)
	_, decimal := l.LogicalType.Value.(*format.DecimalType)
	_, half := l.LogicalType.Value.(*format.Float16Type)
	switch {
	case l.inList:
		return errors.New("lists and maps cannot be read; store each element in a column of its own")
	case decimal || converted(deprecated.Decimal):
		return errors.New("decimals cannot be read" + cure)
	case half:
		return errors.New("float16 cannot be read" + cure)
	}
	switch l.Type.V {
	case format.Boolean:
		l.kind = column.Bool
	case format.Int32:
		if l.kind = column.Int32; unsigned {
			l.kind = column.Uint32
		}
	case format.Int64:
		if l.kind = column.Int64; unsigned {
			l.kind = column.Uint64
		}
	case format.Float:
		l.kind = column.Float32
	case format.Double:
		l.kind = column.Float64
	case format.ByteArray, format.FixedLenByteArray:
		l.kind = column.String
	default:
		return fmt.Errorf("type %v cannot be read%s", l.Type.V, cure)
	}
	return nil
}
