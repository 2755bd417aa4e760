package like

import (
	"errors"
	"strings"
	"testing"
)

func TestTranslate(t *testing.T) {
	for _, tc := range []struct {
		tool, name     string
		typed          []string
		labels, scores int
		want           string
	}{
		{"", "l2", nil, 1, 1, "l2"},
		{"lightgbm", "l2", nil, 1, 1, "mse"},
		{"lightgbm", "xentropy", nil, 1, 1, "logloss eps=1e-12"},
		{"sklearn", "log_loss", nil, 1, 2, "logloss"},
		{"sklearn", "log_loss", nil, 1, 3, "mlogloss"},
		{"sklearn", "f1_macro", nil, 2, 2, "f1 average=macro absent=zero"},
		{"xgboost", "auc", nil, 1, 3, "auc multi=ovr average=weighted"},
		{"xgboost", "auc", []string{"column=1"}, 1, 3, "auc"},
	} {
		tool, err := Find(tc.tool)
		if err != nil {
			t.Fatal(err)
		}
		m := tool.ForShape(tc.labels, tc.scores).Translate(tc.name, tc.typed)
		if got := strings.Join(append([]string{m.Name}, m.Options...), " "); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestCutoffs(t *testing.T) {
	trec := tools["trec_eval"]
	var specs []string
	for _, spec := range trec.SpellOut([]string{"P.5", "10", "success", "recip_rank", "3"}) {
		specs = append(specs, trec.WithAt(spec))
	}
	const want = "P@5 P@10 success@1 success@5 success@10 recip_rank 3"
	if got := strings.Join(specs, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDefault(t *testing.T) {
	sklearn := tools["sklearn"]
	if got := sklearn.Default("ndcg", "gain"); got != "linear" {
		t.Errorf("the gain of ndcg is %q, want linear", got)
	}
	if got := sklearn.Default("auc", "bins"); got != "" {
		t.Errorf("the bins of auc are %q, want assay's own", got)
	}
}

func TestRefusalsGiveACure(t *testing.T) {
	unknown := errors.New("there is no such metric")
	_, noTool := Find("sklern")
	for want, err := range map[string]error{
		`did you mean "sklearn"?`:                          noTool,
		`did you mean "ndcg", or to add --like trec_eval?`: Tool{}.ExplainUnknown("ndcg_cut_10", unknown),
		`did you mean "lambdarank"?`:                       tools["lightgbm"].ExplainUnknown("lamdarank", unknown),
	} {
		if err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want it to end in %s", err, want)
		}
	}
}
