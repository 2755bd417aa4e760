// Package xlsx turns the first sheet of a workbook into CSV, a line for each row,
// so that titles, headers and blank rows are handled in one place.
package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// Excel's own limits, and ours on the size of a part before compression.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
	maxPart    = 1 << 30
)

// richText is a string that may be split into runs.
type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string { return t.Plain + strings.Join(t.Runs, "") }

type row struct {
	Number int `xml:"r,attr"`
	Cells  []struct {
		Place  string   `xml:"r,attr"`
		Type   string   `xml:"t,attr"`
		Value  string   `xml:"v"`
		Inline richText `xml:"is"`
	} `xml:"c"`
}

type sheet struct {
	decoder *xml.Decoder
	shared  []richText
	line    int // the last one written
	width   int
	out     bytes.Buffer
	err     error
}

// Open returns the first sheet as CSV.
func Open(file io.ReaderAt, size int64) (io.Reader, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, errors.New("this is not an .xlsx workbook, or it is cut short or has a password; save it again as .xlsx")
	}
	var book struct {
		Sheets []struct {
			ID string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	var shared struct {
		All []richText `xml:"si"`
	}
	err = errors.Join(decode(archive, "xl/workbook.xml", &book), decode(archive, "xl/_rels/workbook.xml.rels", &links))
	name := ""
	for _, link := range links.All {
		target, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			target = path.Join("xl", target)
		}
		if len(book.Sheets) > 0 && link.ID == book.Sheets[0].ID {
			name = target
		} else if strings.HasSuffix(link.Type, "/sharedStrings") && err == nil {
			err = decode(archive, target, &shared)
		}
	}
	s := &sheet{shared: shared.All}
	if err == nil {
		err = s.measure(archive, name)
	}
	if err == nil {
		s.decoder, err = open(archive, name)
	}
	if err != nil {
		return nil, fmt.Errorf("the workbook's first sheet cannot be read (%w); save it again as .xlsx, or as CSV", err)
	}
	return s, nil
}

// open relies on the archive, which refuses a part longer than it claims to be.
func open(archive *zip.Reader, name string) (*xml.Decoder, error) {
	info, err := fs.Stat(archive, name)
	if err != nil {
		return nil, err
	}
	if size := info.Size(); size < 0 || size > maxPart {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxPart>>20)
	}
	part, err := archive.Open(name)
	return xml.NewDecoder(part), err
}

func decode(archive *zip.Reader, name string, v any) error {
	d, err := open(archive, name)
	if err != nil {
		return err
	}
	return d.Decode(v)
}

// widthRows is how many rows set the width. They hold the header; cells further right have no name.
const widthRows = 100

func (s *sheet) measure(archive *zip.Reader, name string) (err error) {
	probe := sheet{shared: s.shared}
	probe.decoder, err = open(archive, name)
	for i := 0; i < widthRows && err == nil; i++ {
		var cells []string
		cells, _, err = probe.next()
		s.width = max(s.width, len(cells))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// next returns the next row, up to its last cell that is not empty, and its number.
func (s *sheet) next() (cells []string, number int, err error) {
	var r row
	for found := false; !found; {
		token, err := s.decoder.Token()
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "row" {
			found, err = true, s.decoder.DecodeElement(&r, &start)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	at := -1
	for _, c := range r.Cells {
		if at++; c.Place != "" {
			at = columnOf(c.Place)
		}
		value := c.Value
		switch i, err := strconv.Atoi(value); {
		case at < len(cells) || at >= maxColumns || c.Type == "s" && value != "" && (err != nil || i < 0 || i >= len(s.shared)):
			return nil, 0, fmt.Errorf("cell %.12q does not decode", c.Place)
		case c.Type == "s" && value != "":
			value = s.shared[i].String()
		case c.Type == "inlineStr":
			value = c.Inline.String()
		case c.Type == "b":
			value = strconv.FormatBool(i != 0)
		}
		if value = strings.TrimSpace(value); value != "" {
			cells = append(append(cells, make([]string, at-len(cells))...), value)
		}
	}
	return cells, r.Number, nil
}

// columnOf returns the column, from 0, of a place such as AB12.
func columnOf(place string) int {
	n := 0
	for i := 0; i < len(place) && place[i] >= 'A' && place[i] <= 'Z' && n <= maxColumns; i++ {
		n = 26*n + int(place[i]-'A') + 1
	}
	return n - 1
}

// quoting also keeps a cell on one line, so that a line's number is its row's.
var quoting = strings.NewReplacer(`"`, `""`, "\n", "\u2424", "\r", "\u240d")

func (s *sheet) Read(p []byte) (int, error) {
	for s.out.Len() < len(p) && s.err == nil {
		var cells []string
		var number int
		if cells, number, s.err = s.next(); number > maxRows {
			s.err = fmt.Errorf("row %d is past the last that a sheet can have", number)
		}
		if s.err != nil {
			break
		}
		for s.line++; s.line < number; s.line++ {
			s.out.WriteByte('\n')
		}
		for i := 0; i < s.width && len(cells) > 0; i++ {
			if s.out.WriteString(","[:min(i, 1)]); i < len(cells) && cells[i] != "" {
				s.out.WriteString(`"` + quoting.Replace(cells[i]) + `"`)
			}
		}
		s.out.WriteByte('\n')
	}
	if s.out.Len() == 0 {
		return 0, s.err
	}
	return s.out.Read(p)
}
