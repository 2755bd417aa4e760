package saved

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/monitor"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// evaluatorOf and monitorsOf return the mae of one positive row.
func evaluatorOf(t *testing.T, score float64) State {
	ev, err := assay.New(assay.Config{Metrics: []string{"mae"}})
	must(t, err)
	must(t, ev.Add(assay.Batch{Label: assay.Col([]int{1}), Pred: []assay.Column{assay.Col([]float64{score})}}))
	return State{Evaluator: ev}
}

func monitorsOf(t *testing.T, score float64) State {
	spec := monitor.Spec{Name: "m", Method: monitor.AUC, Label: "y", Target: "p", Metrics: []string{"mae"}}
	m, err := NewMonitors(assay.Config{}, monitor.File{Monitors: []monitor.Spec{spec}})
	must(t, err)
	must(t, m.Extend(assay.Batch{Columns: []assay.Column{assay.Col([]int{1}).Named("y"), assay.Col([]float64{score}).Named("p")}}))
	return State{Monitors: m}
}

func bytesOf(t *testing.T, s State) *bytes.Buffer {
	var file bytes.Buffer
	_, err := s.WriteTo(&file)
	must(t, err)
	return &file
}

func reportOf(t *testing.T, s State) (*assay.Report, error) {
	if s.Monitors != nil {
		return s.Monitors.ReportWith(t.Context(), func(ctx context.Context, _ string, ev *assay.Evaluator) (*assay.Report, error) { return ev.Report(ctx) })
	}
	return s.Evaluator.Report(t.Context())
}

func TestSaveLoadAndMerge(t *testing.T) {
	for kind, stateOf := range map[string]func(*testing.T, float64) State{"evaluator": evaluatorOf, "monitors": monitorsOf} {
		file := bytesOf(t, stateOf(t, .25))
		unread := int64(file.Len())
		s, err := Load(t.Context(), file, assay.Config{}, func(n int64) { unread -= n })
		must(t, err)
		if unread != 0 {
			t.Errorf("%s: the progress is %d bytes short", kind, unread)
		}
		must(t, s.Merge(stateOf(t, .75)))
		report, err := reportOf(t, s)
		must(t, err)
		if mae, _ := report.Value("mae"); mae != .5 || report.Rows != 2 {
			t.Errorf("%s: mae is %v over %d rows, want 0.5 over 2", kind, mae, report.Rows)
		}
	}
}

func TestUnlikeKindsDoNotMerge(t *testing.T) {
	if err := evaluatorOf(t, 1).Merge(monitorsOf(t, 1)); !errors.Is(err, ErrUnlike) {
		t.Errorf("got %v, want ErrUnlike", err)
	}
}

func TestLoadRefusesMoreBytes(t *testing.T) {
	file := bytesOf(t, evaluatorOf(t, 1))
	file.WriteByte(0)
	_, err := Load(t.Context(), file, assay.Config{}, nil)
	if err == nil || !strings.Contains(err.Error(), "bytes after the state's end") {
		t.Errorf("got %v", err)
	}
}
