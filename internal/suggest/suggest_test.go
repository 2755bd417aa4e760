package suggest

import "testing"

func TestCure(t *testing.T) {
	choices := []string{"ap", "auc", "aucpr", "logloss", "ndcg", "prediction"}
	for typed, want := range map[string]string{
		"aucc":     `did you mean "auc"?`,
		"AUC":      `did you mean "auc"?`,
		"ncdg":     `did you mean "ndcg"?`,
		"log_loss": `did you mean "logloss"?`,
		"roc_auc":  `did you mean "auc"?`,
		"pred":     `did you mean "prediction"?`,
		"xy":       `choose from "ap", "auc", "aucpr", "logloss", "ndcg", "prediction"`,
	} {
		if got := Cure(typed, choices); got != want {
			t.Errorf("Cure(%q) = %s, want %s", typed, got, want)
		}
	}
}

func TestQuoteEscapesControlCodes(t *testing.T) {
	if got, want := Quote("a\x1b[2J\n"), `"a\x1b[2J\n"`; got != want {
		t.Errorf("Quote = %s, want %s", got, want)
	}
}
