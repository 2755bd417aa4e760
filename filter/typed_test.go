package filter

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
)

var (
	someLiterals = []string{
		"-1", "0", "2", "2.5", "0.03", "1714554001", "'a'", "'b'", "''", "'2'", "'nan'", "'2024-05'",
		"'2024-05-01'", "'2024-05-01 09:00:01'", "'2024-05-01 09:00:00.0005'", "'2024-05-02'", "'1600-01-01'", "'9999-01-01'",
	}
	someTexts = []string{"", "2", "2024-05-01", "2024-05-01 09:00:01", "3", "NaN", "a", "b", "c"}
)

func oneOf[T any](rng *rand.Rand, all []T) T { return all[rng.IntN(len(all))] }

func randomExpression(rng *rand.Rand, depth int) string {
	name := oneOf(rng, []string{"a", "b"})
	operator := oneOf(rng, []string{"==", "!=", "<", "<=", ">", ">="})
	switch form := rng.IntN(12); {
	case depth > 0 && form < 4:
		join := oneOf(rng, []string{"and", "and", "or", "and not"})
		return fmt.Sprintf("(%s %s %s)", randomExpression(rng, depth-1), join, randomExpression(rng, depth-1))
	case form == 4:
		return name + oneOf(rng, []string{" is null", " is not null"})
	case form == 5:
		return "a " + operator + " b"
	case form <= 7:
		return fmt.Sprintf("%s %s (%s, %s)", name, oneOf(rng, []string{"in", "not in"}), oneOf(rng, someLiterals), oneOf(rng, someLiterals))
	case form == 8:
		return oneOf(rng, someLiterals) + operator + name
	}
	return name + operator + oneOf(rng, someLiterals)
}

const testRows = 6

// risingColumn returns a column of any kind, whose first and last rows are its ends.
func risingColumn(rng *rand.Rand) column.Column {
	values := make([]int64, testRows)
	codes := make([]uint32, testRows)
	first := rng.IntN(5)
	spread := 1 + rng.IntN(4)
	for i := range codes {
		codes[i] = uint32(first + rng.IntN(spread))
	}
	slices.Sort(codes)
	from := func(start, step int64) []int64 {
		for i, code := range codes {
			values[i] = start + step*int64(code)
		}
		return values
	}
	var c column.Column
	switch rng.IntN(8) {
	case 0, 1:
		c = column.OfCodes(codes, column.NewDictionary(someTexts))
	case 2:
		c = column.OfTimes(from(19841, 1), column.Day)
	case 3:
		c = column.OfTimes(from(1714553999_000, 500), time.Millisecond)
	case 4:
		c = column.OfTimes(from(1714554000e9, 250_000), time.Nanosecond)
	case 5:
		c = column.OfDecimals(from(-2, 1), 2*rng.IntN(2))
	default:
		c = column.Of(from(oneOf(rng, []int64{-2, 1714553998, 1e11 - 3, 1714554000_000}), 1))
	}
	if rng.IntN(4) == 0 {
		c.Missing = []bool{false, true, false, false, false, false}
	}
	return c
}

// spelled returns a column as a CSV file would give it.
func spelled(c column.Column) column.Column {
	texts := column.Of(slices.Clone(asTexts(c, new(column.Scratch))))
	texts.Missing = c.Missing
	return texts
}

func answers(e *expression, columns []column.Column) ([]uint8, *plan.Fault) {
	out := make([]uint8, testRows)
	return out, e.Test(columns, out, new(column.Scratch))
}

func eachTrial(t *testing.T, visit func(e *expression, columns []column.Column)) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		e, err := compile(randomExpression(rng, 2))
		if err != nil {
			t.Fatal(err)
		}
		for range 30 {
			visit(e, []column.Column{risingColumn(rng), risingColumn(rng)})
		}
	}
}

func TestTypedColumnsAnswerAsTheirText(t *testing.T) {
	eachTrial(t, func(e *expression, columns []column.Column) {
		plain := []column.Column{spelled(columns[0]), spelled(columns[1])}
		got, gotFault := answers(e, columns)
		want, wantFault := answers(e, plain)
		if !reflect.DeepEqual(gotFault, wantFault) || wantFault == nil && !slices.Equal(got, want) {
			t.Fatalf("%s of %q and %q: got %v, %v; want %v, %v",
				e, column.As[string](plain[0]), column.As[string](plain[1]), got, gotFault, want, wantFault)
		}
	})
}

func TestWhatIsRuledOutHasOnlyRowsThatAnswerNo(t *testing.T) {
	ruledOut := 0
	allNo := 0
	eachTrial(t, func(e *expression, columns []column.Column) {
		var extents []column.Extent
		for _, c := range columns {
			s := new(column.Scratch)
			ends := s.Pick(c, []uint32{0, testRows - 1})
			if c.Kind == column.Coded {
				ends = s.Plain(ends)
			}
			extents = append(extents, column.Extent{Ends: ends, Complete: c.Missing == nil})
		}
		got, fault := answers(e, columns)
		no := fault == nil && slices.Max(got) == plan.No
		allNo += kernel.Bit(no)
		if !e.RulesOut(extents) {
			return
		}
		ruledOut++
		if !no {
			t.Fatalf("%s rules out %q and %q, which answer %v, %v",
				e, column.As[string](spelled(columns[0])), column.As[string](spelled(columns[1])), got, fault)
		}
	})
	if ruledOut < allNo/2 {
		t.Errorf("only %d of %d were ruled out", ruledOut, allNo)
	}
}
