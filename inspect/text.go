package inspect

import (
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/escape"
)

// Text prints each sequence's id, then for each column of tokens a tab and the
// tokens as words, and then a newline. Without groups each row is a sequence.
//
// With sub-sequences, each starts with the tab and ends its line. For beam search
// output, the id stands alone on a line, and each candidate follows as its index,
// its probability and its tokens. A candidate is stored as its length, its tokens and -1.
func Text(w io.Writer, rows Rows, opt Options) error {
	if opt.Probability != "" && opt.Subgroup != "" {
		return errors.New("beam search output has no sub-sequences; leave out --subgroup or --probability")
	}
	t := &textPrinter{printer: newPrinter(w, opt)}
	return t.walk(rows, t.visit, t.endSequence)
}

type textPrinter struct {
	*printer
	sequences int
	id        string
	columns   []tokenColumn // empty between sequences
	cutShort  error         // the refusal, should the sequence end here
}

// A tokenColumn is one column's part of a sequence so far.
type tokenColumn struct {
	text       []byte
	candidates int
	left       int // rows of the open candidate, with its -1
}

func (t *textPrinter) visit(newSequence, newSub bool) error {
	newSequence = newSequence || !t.grouped
	if newSequence {
		if err := t.startSequence(); err != nil {
			return err
		}
	}
	if len(t.values) != len(t.columns) {
		return errors.New("the batches differ in their token columns; give each the same")
	}
	t.cutShort = nil
	for k, c := range t.values {
		if err := t.addToken(&t.columns[k], c, newSequence, newSub); err != nil {
			return err
		}
	}
	return nil
}

func (t *textPrinter) addToken(out *tokenColumn, c column.Column, newSequence, newSub bool) error {
	token, err := t.token(c)
	if err != nil {
		return err
	}
	if t.Probability != "" {
		return t.beam(out, c, token)
	}
	if newSequence {
		out.text = append(out.text, '\t')
	} else if newSub {
		out.text = append(out.text, "\n\t"...)
	}
	return t.word(out, c, token)
}

func (t *textPrinter) startSequence() error {
	if err := t.endSequence(); err != nil {
		return err
	}
	t.id = strconv.Itoa(t.sequences)
	t.columns = make([]tokenColumn, len(t.values))
	t.sequences++
	if t.ID == "" {
		return nil
	}
	c, err := t.named(t.ID)
	if err != nil {
		return err
	}
	if c.IsMissing(t.i) {
		return t.refuse(c, "the id is missing; fill it in")
	}
	t.id = escape.Terminal(c.Text(t.i))
	return nil
}

func (t *textPrinter) endSequence() error {
	if len(t.columns) == 0 || t.cutShort != nil {
		return t.cutShort
	}
	t.print(t.id)
	for _, c := range t.columns {
		if t.Probability != "" {
			t.print("\n")
		}
		t.print(string(c.text))
		if t.Subgroup != "" {
			t.print("\n")
		}
	}
	t.print("\n")
	t.columns = nil
	return nil
}

func (t *textPrinter) token(c column.Column) (int, error) {
	v, err := t.number(c)
	if err != nil {
		return 0, err
	}
	if v != math.Trunc(v) || math.Abs(v) >= 1<<53 {
		return 0, t.refuse(c, "token %s is not a whole number below 2^53; name a column of token ids", c.Text(t.i))
	}
	return int(v), nil
}

func (t *textPrinter) word(out *tokenColumn, c column.Column, token int) error {
	word := strconv.Itoa(token)
	if t.Dictionary != nil {
		if token < 0 || token >= len(t.Dictionary) {
			return t.refuse(c, "token %d is not in the dictionary of %d words; give the dictionary that the model used",
				token, len(t.Dictionary))
		}
		word = escape.Terminal(t.Dictionary[token])
	}
	if !t.NoSpace {
		out.text = append(out.text, ' ')
	}
	out.text = append(out.text, word...)
	return nil
}

func (t *textPrinter) beam(out *tokenColumn, c column.Column, token int) (err error) {
	const layout = "store each candidate as its length, its tokens and -1"
	switch {
	case out.left == 0 && token < 0:
		return t.refuse(c, "a candidate cannot have length %d; %s", token, layout)
	case out.left == 0:
		err = t.startCandidate(out, token)
	case out.left > 1:
		err = t.word(out, c, token)
	case token != -1:
		return t.refuse(c, "the candidate should end here with -1, not %d; %s", token, layout)
	default:
		out.text = append(out.text, '\n')
	}
	if err != nil {
		return err
	}
	out.left--
	if out.left > 0 {
		t.cutShort = t.refuse(c, "the sequence ends within a candidate; %s", layout)
	}
	return nil
}

func (t *textPrinter) startCandidate(out *tokenColumn, length int) error {
	probability, err := t.named(t.Probability)
	if err != nil {
		return err
	}
	if _, err := t.number(probability); err != nil {
		return err
	}
	head := strconv.Itoa(out.candidates) + "\t" + strings.TrimSpace(probability.Text(t.i)) + "\t"
	out.text = append(out.text, head...)
	out.candidates++
	out.left = length + 2 // with this row and the -1
	return nil
}
