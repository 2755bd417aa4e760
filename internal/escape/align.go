package escape

import (
	"io"
	"strings"
	"text/tabwriter"
)

// Align pads cells into columns, for a terminal.
func Align(lines [][]string) string {
	var padded, out strings.Builder
	tw := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		for _, cell := range line {
			_, _ = io.WriteString(tw, Terminal(cell)+"\t") // A Builder never fails.
		}
		_, _ = io.WriteString(tw, "\n")
	}
	_ = tw.Flush()
	for line := range strings.Lines(padded.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return out.String()
}
