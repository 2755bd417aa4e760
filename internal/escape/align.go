package escape

import (
	"bytes"
	"unicode/utf8"
)

// Widths holds that of each column's widest cell.
type Widths []int

// Width returns how many characters a cell takes in a terminal.
func Width(cell string) int { return utf8.RuneCountInString(Terminal(cell)) }

// AppendLine appends cells for a terminal, padded into their columns.
func (w Widths) AppendLine(text []byte, cells []string) []byte {
	const gap = 2
	start := len(text)
	for i, cell := range cells {
		shown := Terminal(cell)
		text = append(text, shown...)
		for range w[i] + gap - utf8.RuneCountInString(shown) {
			text = append(text, ' ')
		}
	}
	line := bytes.TrimRight(text[start:], " ")
	return append(text[:start+len(line)], '\n')
}

// Align pads cells into columns, for a terminal.
func Align(lines [][]string) string {
	var widths Widths
	for _, line := range lines {
		for i, cell := range line {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(cell))
		}
	}
	var text []byte
	for _, line := range lines {
		text = widths.AppendLine(text, line)
	}
	return string(text)
}
