package xlsx

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"

	"github.com/assay-eval/assay/internal/table/tabletest"
)

func TestSheetAsCSV(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"xl/_rels/workbook.xml.rels": `<a><Relationship Id="1" Type="worksheet" Target="s.xml"/>
<Relationship Id="2" Type="sharedStrings" Target="t.xml"/></a>`,
		"xl/workbook.xml": `<a><sheets><sheet id="1" name="old" state="hidden"/><sheet id="1" name="new"/></sheets></a>`,
		"xl/t.xml":        `<a><si><t>say "hi"</t></si></a>`,
		"xl/s.xml": `<a><row r="1"><c t="s"><v>0</v></c><c r="C1" t="b"><v>1</v></c></row>
<row r="3"><c r="B3"><v>0.5</v></c></row></a>`,
	} {
		part, err := archive.Create(name)
		must(t, err)
		_, err = io.WriteString(part, content)
		must(t, err)
	}
	must(t, archive.Close())
	book, err := Open(bytes.NewReader(file.Bytes()), int64(file.Len()))
	must(t, err)
	if book.Visible.Name != "new" || book.Hidden.Name != "old" {
		t.Errorf("sheets are %v and %v", book.Visible, book.Hidden)
	}
	rows, err := book.CSV(book.Visible)
	must(t, err)
	got, err := io.ReadAll(rows)
	must(t, err)
	tabletest.Check(t, string(got), `"say ""hi""",,"true"`+"\n\n"+`,"0.5",`+"\n")
}

func TestDates(t *testing.T) {
	for _, tc := range []struct{ format, days, want string }{
		{"yyyy-mm-dd", "25569", "1970-01-01"},
		{"yyyy-mm-dd", "59", "1900-02-28"},
		{"d/m/yy h:mm", "25569.5", "1970-01-01 12:00:00"},
		{"h:mm", "0.5", "0.5"},
		{`0.0 "days"`, "25569", "25569"},
	} {
		tabletest.Check(t, shownBy(tc.format).text(tc.days, false), tc.want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
