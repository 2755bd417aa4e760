package show

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/job"
)

func request(printer string, columns ...string) *Request {
	return &Request{Printer: printer, K: 1, Request: job.Request{Pred: []job.Model{{Name: "pred", Columns: columns}}}}
}

func TestPrint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	const csv = "label,a,b,id\n1,0.75,0.25,9007199254740993\n1,0.125,0.875,7\n"
	if err := os.WriteFile(path, []byte(csv), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, r := range map[string]*Request{
		"values:\n9007199254740993\n7\n": request("values", "id"), // A float64 would lose the last digit.
		"0 : 0.75\n1 : 0.875\n":          request("top", "a", "b"),
		"0 : 0\n1 : 1\n":                 request("errors", "a"),
	} {
		r.Files = []string{path}
		if err := r.Check(); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		err := r.Print(t.Context(), &out, r.FileRows(t.Context()))
		if err != nil || out.String() != want {
			t.Errorf("%s: got %q, %v; want %q", r.Printer, out.String(), err, want)
		}
	}
}

func TestCheck(t *testing.T) {
	for want, r := range map[string]*Request{
		"there is no printer":  request("best", "a"),
		"columns of one model": request("values"),
		"-k cannot be 0":       {Printer: "top"},
		"add --group":          {Printer: "text", Subgroup: "turn"},
	} {
		err := r.Check()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
