package assay_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
)

func hasNotice(r *assay.Report, text string) bool {
	return slices.ContainsFunc(r.Notices, func(notice string) bool { return strings.Contains(notice, text) })
}

func TestASavedStateMergesOnce(t *testing.T) {
	cfg, row := assay.Config{Metrics: []string{"count"}}, batch(floats(1), floats(.5))
	load := func(file *bytes.Buffer) *assay.Evaluator { return must(assay.Load(bytes.NewReader(file.Bytes()))) }
	running := filled(cfg, row)
	monday, tuesday, empty := saved(running), saved(filled(cfg, row)), saved(filled(cfg))
	must(0, running.Add(row))
	later := saved(running)
	total := load(monday)
	must(0, errors.Join(total.Merge(load(tuesday)), total.Merge(load(empty)), total.Merge(load(empty))))
	week := saved(total)
	for name, pair := range map[string][2]*assay.Evaluator{
		"again": {total, load(tuesday)}, "after a save": {load(week), load(monday)}, "the larger into the smaller": {load(monday), load(week)},
		"a later save of one evaluator": {load(monday), load(later)}, "its own save": {running, load(monday)},
	} {
		before := pair[0].Rows()
		err := pair[0].Merge(pair[1])
		if !errors.Is(err, assay.ErrAlreadyMerged) || pair[0].Rows() != before {
			t.Errorf("%s: got %v, and %d rows after %d", name, err, pair[0].Rows(), before)
		}
	}
	r := must(load(week).Report(t.Context()))
	if r.Rows != 2 || len(r.Notices) > 0 {
		t.Errorf("two days with equal rows give %+v", r)
	}
}

func TestAWindowForgetsStatesThatHaveLeftIt(t *testing.T) {
	cfg := assay.Config{Metrics: []string{"count"}, Window: &assay.Window{Steps: 2}}
	row := batch(floats(1), floats(.5))
	ours, theirs := filled(cfg, row), filled(cfg, row)
	must(0, ours.Merge(must(assay.Load(saved(theirs)))))
	for step, want := range []error{assay.ErrAlreadyMerged, nil} {
		must(0, errors.Join(ours.Add(row), theirs.Add(row)))
		if err := ours.Merge(must(assay.Load(saved(theirs)))); !errors.Is(err, want) {
			t.Errorf("%d steps later: got %v, want %v", step+1, err, want)
		}
	}
}

type echo struct{}

func (echo) AllGather(_ context.Context, data []byte) ([][]byte, error) {
	return [][]byte{data, data}, nil
}

func TestWorkersWithTheSameRowsGetANotice(t *testing.T) {
	all := must(assay.AllReduce(t.Context(), echo{}, filled(assay.Config{Metrics: []string{"count"}}, batch(floats(1), floats(.5)))))
	if r := must(all.Report(t.Context())); !hasNotice(r, "count twice") {
		t.Errorf("got %+v", r)
	}
}

func TestMergingOtherColumnsGetsANotice(t *testing.T) {
	state := func(label, group, weight string) *assay.Evaluator {
		b := assay.Batch{Label: floats(1, 0).Named(label), Pred: []assay.Column{floats(.7, .2)}, Group: floats(1, 1).Named(group)}
		if weight != "" {
			b.Weight = floats(1, 1).Named(weight)
		}
		return must(assay.Load(saved(filled(assay.Config{Metrics: []string{"gauc"}}, b))))
	}
	for want, other := range map[string]*assay.Evaluator{
		`label columns: "buy", "click"`: state("buy", "user", ""), `group columns: "country", "user"`: state("click", "country", ""),
		`weight columns: none, "w"`: state("click", "user", "w"), "": state("Click", " user", ""),
	} {
		all := state("click", "user", "")
		must(0, all.Merge(other))
		r := must(must(assay.Load(saved(all))).Report(t.Context()))
		if want != "" && !hasNotice(r, want) || len(r.Notices) != min(len(want), 1) {
			t.Errorf("got %q, want %q", r.Notices, want)
		}
	}
}

func TestIDsThatLookSplitGetANoticeAcrossStates(t *testing.T) {
	state := func(ids assay.Column) *assay.Evaluator {
		return filled(assay.Config{Metrics: []string{"gauc"}}, assay.Batch{Label: floats(1, 0), Pred: []assay.Column{floats(.7, .2)}, Group: ids})
	}
	all := state(assay.Col([]int{7, 7}))
	must(0, all.Merge(must(assay.Load(saved(state(assay.Col([]string{"9.0", "9.0"})))))))
	if r := must(all.Report(t.Context())); !hasNotice(r, `"7" and "9.0"`) {
		t.Errorf("got %q", r.Notices)
	}
}
