// Package filter compiles expressions that choose rows, for assay.Config.Where.
//
//	hour >= 9 and (site in ('web', 'app') or not `ad type` == 'video')
//
// An operand is a column, a number, true, false, or text in single or double
// quotes. Backticks go around a column name that is not one word. The tests are
// == != < <= > >=, "in", "not in", "is null" and "is not null". A test of a
// missing value is neither true nor false, as in SQL, and a row is kept only if
// the whole expression is true.
package filter

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/suggest"
)

// maxLength is the longest expression, in bytes, and maxDepth its deepest nesting.
const (
	maxLength = 1 << 20
	maxDepth  = 100
)

type anyOf struct {
	Terms []*allOf `parser:"@@ ('or' @@)*"`
}

type allOf struct {
	Terms []*term `parser:"@@ ('and' @@)*"`
}

type term struct {
	Nots  []string `parser:"@'not'*"`
	Inner *anyOf   `parser:"( '(' @@ ')'"`
	Test  *test    `parser:"| @@ )"`
}

type test struct {
	Left    *operand   `parser:"@@"`
	Op      string     `parser:"( @Comparison"`
	Right   *operand   `parser:"  @@"`
	Is      bool       `parser:"| @'is'"`
	NotNull bool       `parser:"  @'not'? 'null'"`
	NotIn   bool       `parser:"| @'not'? 'in'"`
	List    []*operand `parser:"  ( '(' @@ (',' @@)* ')' | '[' @@ (',' @@)* ']' ) )"`

	says [4]uint8 // the answer to each outcome of a comparison, whose column has been moved to the left
	list *list
}

func (t *test) negated() bool { return t.NotNull || t.NotIn }

func (t *test) hasTwoColumns() bool { return t.Right != nil && t.Right.column >= 0 }

type operand struct {
	Number string `parser:"  @(Number | 'true' | 'false')"`
	Quoted string `parser:"| @Text"`
	Name   string `parser:"| @(Word | Column)"`

	column  int // in expression.columns, or -1 for a literal
	literal value
}

var tokens = sync.OnceValue(func() *lexer.StatefulDefinition {
	return lexer.MustSimple([]lexer.SimpleRule{
		{Name: "space", Pattern: `\s+`},
		{Name: "Number", Pattern: `[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|inf\b)`},
		{Name: "Word", Pattern: `[\pL_][\pL\pN\pM_.]*`},
		{Name: "Column", Pattern: "`([^`]|``)+`"},
		{Name: "Text", Pattern: `'([^']|'')*'|"([^"]|"")*"`},
		{Name: "Comparison", Pattern: `==|!=|<>|<=|>=|<|>|=`},
		{Name: "Mark", Pattern: `[()\[\],]`},
	})
})

var parser = sync.OnceValue(func() *participle.Parser[anyOf] {
	return participle.MustBuild[anyOf](participle.Lexer(tokens()), participle.CaseInsensitive("Word"), participle.UseLookahead(0))
})

// An expression is a compiled filter. It does not change, so workers share it.
type expression struct {
	text    string
	root    *anyOf
	columns []string
}

// Parse compiles an expression.
func Parse(text string) (assay.Filter, error) {
	e, err := compile(text)
	if err != nil {
		return nil, fmt.Errorf("filter %s: %w", suggest.Quote(text), err)
	}
	return e, nil
}

func compile(text string) (*expression, error) {
	if err := checkSize(text); err != nil {
		return nil, explain(err, text)
	}
	root, err := parser().ParseString("", text)
	if err != nil {
		return nil, explain(err, text)
	}
	e := &expression{text: text, root: root}
	return e, e.bindAny(root)
}

// explain rewords an error of the lexer or the parser, and returns any other as it is.
func explain(err error, text string) error {
	var at participle.Error
	if !errors.As(err, &at) {
		return err
	}
	const cure = "join tests such as hour >= 9 or site in ('a', 'b') with and, or, not, and put `backticks` around odd column names"
	rest := strings.TrimSpace(text[min(at.Position().Offset, len(text)):])
	if rest == "" {
		return errors.New("it ends too early; " + cure)
	}
	return fmt.Errorf("it cannot be read from %s on; %s", suggest.Quote(rest), cure)
}

// checkSize keeps the parser, which recurses, within bounds.
func checkSize(text string) error {
	if len(text) > maxLength {
		return fmt.Errorf("it is longer than the limit of %d bytes; mark the rows in a column instead", maxLength)
	}
	lex, err := tokens().LexString("", text)
	if err != nil {
		return err
	}
	depth := 0
	for {
		t, err := lex.Next()
		if err != nil || t.EOF() {
			return err
		}
		switch t.Value {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth > maxDepth {
			return fmt.Errorf("it nests deeper than the limit of %d; remove some parentheses", maxDepth)
		}
	}
}

func (e *expression) String() string    { return e.text }
func (e *expression) Columns() []string { return e.columns }

func (e *expression) bindAny(n *anyOf) (err error) {
	for _, all := range n.Terms {
		for _, t := range all.Terms {
			if t.Inner != nil {
				err = e.bindAny(t.Inner)
			} else {
				err = e.bindTest(t.Test)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *expression) bindTest(t *test) (err error) {
	for _, o := range append([]*operand{t.Left, t.Right}, t.List...) {
		if err := e.bindOperand(o); err != nil {
			return err
		}
	}
	if t.Left.column < 0 && (t.Right == nil || t.Right.column < 0) {
		return fmt.Errorf("the test of %s names no column; if that is one, put `backticks` around it", t.Left.Number+t.Left.Quoted)
	}
	t.says = operators[t.Op]
	if t.Left.column < 0 {
		t.Left, t.Right = t.Right, t.Left
		t.says[less], t.says[greater] = t.says[greater], t.says[less]
	}
	if t.List != nil {
		t.list, err = newList(t.List)
	}
	return err
}

func newList(operands []*operand) (*list, error) {
	l := &list{numbers: map[exact]bool{}, texts: map[string]bool{}}
	for _, o := range operands {
		switch {
		case o.column >= 0:
			return nil, fmt.Errorf("a list holds numbers and text; put quotes around %s", o.Name)
		case o.literal.isText:
			l.texts[o.literal.text] = true
			if o.literal.isTime {
				l.moments = append(l.moments, o.literal.moment)
			}
		default:
			l.numbers[o.literal.number] = true
		}
	}
	slices.SortFunc(l.moments, func(a, b moment) int { return a.at.Compare(b.at) })
	return l, nil
}

func (e *expression) bindOperand(o *operand) error {
	if o == nil {
		return nil
	}
	switch {
	case o.Quoted != "":
		o.column = -1
		o.literal = value{isText: true, moment: moment{text: unquote(o.Quoted)}}
		o.literal.at, o.literal.isTime = number.Time(o.literal.text)
	case o.Number != "":
		n, ok := parseExact(o.Number)
		if !ok {
			return fmt.Errorf("%s is too large a number; write inf", o.Number)
		}
		o.column = -1
		o.literal = value{number: n}
	case strings.EqualFold(o.Name, "null") || strings.EqualFold(o.Name, "nan"):
		return fmt.Errorf(`nothing compares with %s; write "COLUMN is null"`, o.Name)
	default:
		name := o.Name
		if name[0] == '`' {
			name = unquote(name)
		}
		o.column = slices.Index(e.columns, name)
		if o.column < 0 {
			o.column = len(e.columns)
			e.columns = append(e.columns, name)
		}
	}
	return nil
}

// unquote removes the outer quotes. Inside, a doubled one stands for itself.
func unquote(s string) string {
	quote := s[:1]
	return strings.ReplaceAll(s[1:len(s)-1], quote+quote, quote)
}

func init() { plan.ParseFilter = Parse }
