// Package xlsx turns a sheet of a workbook into CSV, a line for each row,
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
	Number int    `xml:"r,attr"`
	Cells  []cell `xml:"c"`
}

type cell struct {
	Place  string   `xml:"r,attr"`
	Type   string   `xml:"t,attr"`
	Style  int      `xml:"s,attr"`
	Value  string   `xml:"v"`
	Inline richText `xml:"is"`
}

// A csvReader writes a sheet's rows as they are asked for.
type csvReader struct {
	*Book
	decoder *xml.Decoder
	line    int // the last one written
	width   int
	out     bytes.Buffer
	err     error
}

// A Book is an open workbook.
type Book struct {
	// Visible is the first sheet that a person sees, and Hidden the first of all, if that is another.
	Visible Sheet
	Hidden  *Sheet

	archive  *zip.Reader
	shared   []richText
	styles   []shown
	from1904 bool
}

// A Sheet is one of a Book's sheets of cells.
type Sheet struct {
	Name string
	part string
}

// Open finds the sheets.
func Open(file io.ReaderAt, size int64) (*Book, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, errors.New("this is not an .xlsx workbook, or it is cut short or has a password; save it again as .xlsx")
	}
	b := &Book{archive: archive}
	if err := b.readSheets(); err != nil {
		return nil, fmt.Errorf("the workbook cannot be read (%w); save it again as .xlsx, or as CSV", err)
	}
	return b, nil
}

// readLinks reads what the sheets share, and returns the part of each sheet of cells by its id.
func (b *Book) readLinks() (parts map[string]string, err error) {
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := decode(b.archive, "xl/_rels/workbook.xml.rels", &links); err != nil {
		return nil, err
	}
	var shared struct {
		All []richText `xml:"si"`
	}
	var styles styleSheet
	parts = map[string]string{}
	for _, link := range links.All {
		target, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			target = path.Join("xl", target)
		}
		switch path.Base(link.Type) {
		case "sharedStrings":
			err = decode(b.archive, target, &shared)
		case "styles":
			err = decode(b.archive, target, &styles)
		case "chartsheet": // It has no cells.
		default:
			parts[link.ID] = target
		}
		if err != nil {
			return nil, err
		}
	}
	b.shared = shared.All
	b.styles = styles.shows()
	return parts, nil
}

func (b *Book) readSheets() error {
	parts, err := b.readLinks()
	if err != nil {
		return err
	}
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			ID    string `xml:"id,attr"`
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := decode(b.archive, "xl/workbook.xml", &book); err != nil {
		return err
	}
	b.from1904 = book.Properties.From1904
	for _, s := range book.Sheets {
		part, ok := parts[s.ID]
		if !ok {
			continue
		}
		if s.State == "" || s.State == "visible" {
			b.Visible = Sheet{s.Name, part}
			return nil
		}
		if b.Hidden == nil {
			b.Hidden = &Sheet{s.Name, part}
		}
	}
	return errors.New("no sheet of cells is visible")
}

// CSV returns a sheet's rows.
func (b *Book) CSV(which Sheet) (io.Reader, error) {
	s := &csvReader{Book: b}
	if err := s.start(which.part); err != nil {
		return nil, fmt.Errorf("the workbook's sheet %.40q cannot be read (%w); save it again as .xlsx, or as CSV", which.Name, err)
	}
	return s, nil
}

// open relies on the archive, which refuses a part longer than it claims to be.
func open(archive *zip.Reader, name string) (*xml.Decoder, error) {
	info, err := fs.Stat(archive, name)
	if err != nil {
		return nil, err
	}
	size := info.Size()
	if size < 0 || size > maxPart {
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

// start measures the sheet, and then opens it again at its first row.
func (s *csvReader) start(part string) (err error) {
	err = s.measure(part)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	s.decoder, err = open(s.archive, part)
	return err
}

func (s *csvReader) measure(part string) (err error) {
	s.decoder, err = open(s.archive, part)
	if err != nil {
		return err
	}
	for range widthRows {
		cells, _, err := s.next()
		if err != nil {
			return err
		}
		s.width = max(s.width, len(cells))
	}
	return nil
}

func (s *csvReader) decodeRow(r *row) error {
	for {
		token, err := s.decoder.Token()
		if err != nil {
			return err
		}
		start, ok := token.(xml.StartElement)
		if ok && start.Name.Local == "row" {
			return s.decoder.DecodeElement(r, &start)
		}
	}
}

// next returns the next row, up to its last cell that is not empty, and its number.
func (s *csvReader) next() (cells []string, number int, err error) {
	var r row
	if err := s.decodeRow(&r); err != nil {
		return nil, 0, err
	}
	at := -1
	for _, c := range r.Cells {
		at++
		if c.Place != "" {
			at = columnOf(c.Place)
		}
		value, ok := s.text(c)
		if !ok || at < len(cells) || at >= maxColumns {
			return nil, 0, fmt.Errorf("cell %.12q does not decode", c.Place)
		}
		value = strings.TrimSpace(value)
		if value == "" {
			continue
		}
		cells = append(cells, make([]string, at-len(cells))...)
		cells = append(cells, value)
	}
	return cells, r.Number, nil
}

// text returns what a cell holds, or false if it points to no shared string.
func (b *Book) text(c cell) (string, bool) {
	switch {
	case c.Type == "s" && c.Value != "":
		i, err := strconv.Atoi(c.Value)
		if err != nil || i < 0 || i >= len(b.shared) {
			return "", false
		}
		return b.shared[i].String(), true
	case c.Type == "inlineStr":
		return c.Inline.String(), true
	case c.Type == "b":
		i, _ := strconv.Atoi(c.Value) // What is no number is false.
		return strconv.FormatBool(i != 0), true
	case (c.Type == "" || c.Type == "n") && c.Style >= 0 && c.Style < len(b.styles):
		return b.styles[c.Style].text(c.Value, b.from1904), true
	}
	return c.Value, true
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

func (s *csvReader) Read(p []byte) (int, error) {
	for s.out.Len() < len(p) && s.err == nil {
		s.err = s.writeRow()
	}
	if s.out.Len() == 0 {
		return 0, s.err
	}
	return s.out.Read(p)
}

// writeRow writes the next row, after a blank line for each that the sheet leaves out.
func (s *csvReader) writeRow() error {
	cells, number, err := s.next()
	if err != nil {
		return err
	}
	if number > maxRows {
		return fmt.Errorf("row %d is past the last that a sheet can have", number)
	}
	s.line++
	for ; s.line < number; s.line++ {
		s.out.WriteByte('\n')
	}
	for i := 0; i < s.width && len(cells) > 0; i++ {
		if i > 0 {
			s.out.WriteByte(',')
		}
		if i < len(cells) && cells[i] != "" {
			s.out.WriteString(`"` + quoting.Replace(cells[i]) + `"`)
		}
	}
	s.out.WriteByte('\n')
	return nil
}
