package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
)

// cureFiles are small enough that each value below is worked by hand.
var cureFiles = map[string]string{
	// pred ranks three of the four pairs rightly.
	"a.csv": `label,pred,user,doc,two,grade,word,pad,minus,gap,na,logit,rank,hard,shows,clicks,event,time,signed,site
0,0.1,u,a,1,0,no,0,0,0,no,-2,4,0,2,0,1,9,9,EU
0,0.4,u,b,1,0,no,0,0,0,no,0,2,1,2,1,0,5,-5,EU
1,0.35,u,c,2,2,yes,1,1,1,yes,0,3,0,2,1,1,3,3,NA
1,0.8,u,d,2,1,yes,-100,-1,,NA,2,1,1,2,2,1,1,1,NA
`,
	// The best score is the true class in all rows but the last.
	"classes.csv": `label,animal,guess,pred,p_cat,p_dog,p_owl,p2,p1,p0,from1,y0,y1,y2
0,cat,cat,0,0.5,0.25,0.25,0.25,0.25,0.5,1,1,0,0
1,dog,dog,1,0.25,0.5,0.25,0.25,0.5,0.25,2,0,1,0
2,owl,owl,2,0.25,0.25,0.5,0.5,0.25,0.25,3,0,0,1
0,cat,dog,1,0.375,0.5,0.125,0.125,0.5,0.375,1,1,0,0
`,
	"two.csv":        "label,word,a,b,z0,z1\n0,no,0.2,0.8,9,8\n1,yes,0.7,0.3,0,1\n",
	"tags.csv":       "y0,y1,p0,p1,w0,w1\n1,1,0.9,0.2,y,y\n0,1,0.1,0.8,n,y\n",
	"halves.csv":     "label,pred\n0.5,0.5\n1.5,0.5\n",
	"ranks.csv":      "label,pred,q\n1,1,a\n0,2,a\n0,3,a\n",
	"apart.csv":      "label,pred,user\n1,0.9,u\n1,0.9,v\n0,0.1,w\n0,0.1,v\n0,0.1,x\n",
	"backwards.csv":  "label,pred\n" + strings.Repeat("0,0.9\n1,0.2\n", 10),
	"solution.csv":   "id,label\n1,cat\n2,dog\n",
	"submission.csv": "id,pred\n2,dog\n1,owl\n",
}

// evalIn returns the report, or else the error's text. In line, ~ is a space within an argument.
func evalIn(t *testing.T, dir, line string) (report assay.Report, said string) {
	t.Helper()
	args := strings.Fields("eval " + line + " --format json")
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, "~", " ")
		if strings.HasSuffix(arg, ".csv") {
			args[i] = filepath.Join(dir, arg)
		}
	}
	out, err := inProcess(t, args...)
	if err != nil {
		return report, err.Error()
	}
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		t.Fatal(err)
	}
	return report, strings.Join(report.Notices, "\n")
}

// Each refusal or notice names a cure. Following it gives the right value, and the message goes.
func TestCuresLeadToTheRightValue(t *testing.T) {
	dir := t.TempDir()
	for name, text := range cureFiles {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const animals, numbered = "classes.csv --label animal --pred p_cat,p_dog,p_owl", "classes.csv --pred p0,p1,p2"
	const tags = "tags.csv --label y0,y1 --pred p0,p1"
	softplus := func(z float64) float64 { return math.Log1p(math.Exp(z)) }
	for _, tc := range []struct {
		line, cure string
		// followed is added to line, or with "old => new" changes it.
		followed string
		want     float64
	}{
		// Labels
		{"a.csv -m auc --label two", "--positive", "--positive 2", .75},
		{"a.csv -m auc --label word", "--positive", "--positive yes", .75},
		{"a.csv -m auc --label word", "--classes", "--classes no,yes", .75},
		{"a.csv -m auc --label word --positive yse", `did you mean --positive "yes"`, "yse => yes", .75},
		{"a.csv -m auc --label word --classes no,yes --positive yse", `did you mean "yes"`, "yse => yes", .75},
		{"a.csv -m auc --label grade", ":labels=sign", "auc => auc:labels=sign", .75},
		{"a.csv -m auc --label pad", "--ignore-label -100", "--ignore-label -100", .5},
		{"a.csv -m auc --label minus", "--ignore-label -1", "--ignore-label -1", .5},
		{"a.csv -m auc --label minus", ":labels=sign", "auc => auc:labels=sign", .5},
		{"a.csv -m auc --label gap", "--missing skip", "--missing skip", .5},
		{"a.csv -m auc --label na --positive yes", "--missing skip", "--missing skip", .5},
		{"a.csv -m auc --label site --positive EU", "taken as the negative class", "--classes NA,EU", .25},
		{"a.csv -m auc --label site --positive EU --missing skip", "--classes", "--classes NA,EU", .25},
		{"a.csv -m mrr --label word", "--positive", "--positive yes", 1},
		{"a.csv -m mrr --label pad", "--ignore-label -100", "--ignore-label -100", .5},
		{"a.csv -m count --label two --negative-rate 0.5", "--positive", "--positive 2", 6},
		{"a.csv -m rankauc --label clicks --group user", "--shows", "--shows shows", 14. / 16},
		{"a.csv -m auc --label pred", "against itself", "--label~pred => --label~label", .75},
		{"a.csv -m auc --label hard --label label", "--label takes one value", "--label~hard => ", .75},
		{"tags.csv -m f1 --label w0,w1 --pred p0,p1", "--positive", "--positive y", (1 + 2./3) / 2},

		// Predicted classes
		{"classes.csv -m accuracy", "--pred-is class", "--pred-is class", .75},
		{"classes.csv -m accuracy", "one for each class", "--pred p0,p1,p2", .75},
		{"classes.csv -m accuracy --label animal --pred guess", "--pred-is class", "--pred-is class", .75},
		{"a.csv -m accuracy --label word --positive yes --pred word", "--pred-is class", "--pred-is class", 1},
		{"a.csv -m accuracy --label two --positive 2 --pred two", "--pred-is class", "--pred-is class", 1},
		{"a.csv -m accuracy --positive 0 --pred label", "--pred-is class", "--pred-is class", 1},
		{"a.csv -m accuracy --pred-is class", "leave out --pred-is", "--pred-is~class => ", .75},
		{"a.csv -m auc --pred-is class", "leave out --pred-is", "--pred-is~class => ", .75},
		{"a.csv -m accuracy:threshold=0.3 --pred hard --pred-is class", "remove the threshold", ":threshold=0.3 => ", .5},
		{numbered + " -m accuracy --pred-is class", "leave out --pred-is", "--pred-is~class => ", .75},
		{tags + " -m f1 --pred-is class", "leave out --pred-is", "--pred-is~class => ", (1 + 2./3) / 2},
		{"halves.csv -m accuracy --pred-is class", "--classes", "--classes 0.5,1.5", .5},
		{"a.csv -m recall --label two --pred grade --pred-is class --where grade>0", "--positive", "--positive 2", .5},
		{"a.csv -m accuracy --label two --pred hard --pred-is class", "write them the same way", "two => label", .5},
		{"classes.csv -m recall --label animal --pred guess --pred-is class --positive Cat", "check --positive", "Cat => cat", .5},
		{"solution.csv --pred-file submission.csv --key id -m accuracy", "--pred-is class", "--pred-is class", .5},

		// A score for each class
		{animals + " -m accuracy", "--classes", "--classes cat,dog,owl", .75},
		{numbered + " -m accuracy --label from1", "--classes", "--classes 1,2,3", .75},
		{numbered + " -m auc", "--positive and --classes", "--positive 1 --classes 0,1,2", 2.5 / 3},
		{numbered + " -m auc", "auc:multi=ovr", "auc => auc:multi=ovr", (1 + 2.5/3 + 1) / 3},
		{numbered + " -m logloss", "mlogloss", "logloss => mlogloss", (3*math.Ln2 - math.Log(.375)) / 4},
		{numbered + " -m accuracy --label animal --positive cat", "--classes", "--classes cat,dog,owl", .75},
		{numbered + " -m auc --label y1", ":column=", "auc => auc:column=1", 2.5 / 3},
		{numbered + " -m hit@1 --label y0", "--positive", "y0 => y1~--positive~1~--where~label>0", 1},
		{"classes.csv --pred p2,p1,p0 -m accuracy", "--classes", "--classes 2,1,0", .75},
		{"classes.csv --pred p2,p1,p0 -m accuracy", "list them in order", "p2,p1,p0 => p0,p1,p2", .75},
		{numbered + " -m f1 --where label<2", ":absent=skip", "f1 => f1:absent=skip", 2. / 3},
		{"two.csv -m auc --label word --positive yes --pred a,b", "--classes", "--classes yes,no", 1},
		{"two.csv -m auc --pred z0,z1", "--logits", "--logits", 1},

		// Several labels
		{tags + " -m accuracy", ":match=all", "accuracy => accuracy:match=all", .5},
		{tags + " -m error", ":reduce=mean", "error => error:reduce=mean", .25},
		{tags + " -m ks", "such as f1, auc:multi=ovr or rmse", "ks => rmse", math.Sqrt((.01 + .01 + .64 + .04) / 4)},
		{"tags.csv -m f1 --label y0,y1 --pred p1,p0", "the same order", "p1,p0 => p0,p1", (1 + 2./3) / 2},
		{numbered + " -m f1 --label y0,y1,y2", "one column of classes", "y0,y1,y2 => label", (2./3 + 2./3 + 1) / 3},

		// Scores
		{"a.csv -m logloss --pred logit", "--logits", "--logits", (softplus(-2) + math.Ln2) / 2},
		{"a.csv -m auc --pred hard", "before that", "hard => pred", .75},
		{"ranks.csv -m mrr --group q", "--pred-is rank", "--pred-is rank", 1},
		{"backwards.csv -m auc", "--pred-is rank", "--pred-is rank", 1},
		{"backwards.csv -m auc", "--positive", "--positive 0", 1},
		{"backwards.csv -m auc --positive 0 --pred-is rank", "leave out --pred-is rank", "--pred-is~rank => ", 1},
		{"a.csv -m brier --pred-is rank", "without that flag", "--pred-is~rank => ", (.01 + .16 + .4225 + .04) / 4},
		{"a.csv -m auc --pred rank --pred-is rank --logits", "leave out --pred-is, or else --logits", "--logits => ", .75},

		// Survival
		{"a.csv -m cindex --label time", "--event", "--event event", 4. / 5},
		{"a.csv -m cindex --label signed --event event", "leave out --event", "--event~event => ", 4. / 5},
		{"a.csv -m mae --label time --event event", "cindex", "mae => cindex", 4. / 5},

		// Groups
		{"a.csv -m gauc", "--group", "--group user", .75},
		{"a.csv -m mrr --group site", "!= 'NA'", "--where site~!=~'NA'", 0},
		{"a.csv -m count --by site", "!= 'NA'", "--where site~!=~'NA'", 2},
		{"a.csv -m mrr:ties=doc --pred logit --label hard --where logit==0", "--doc", "--doc doc", .5},
		{"a.csv -m mrr:ties=doc --pred logit --label hard --where logit==0", "add :ties=input", "doc => input", 1},
		{"apart.csv -m gauc --group user --adjacent-groups", "leave out --adjacent-groups", "--adjacent-groups => ", 1},

		// Names and flags
		{"a.csv -m acu", `did you mean "auc"`, "acu => auc", .75},
		{"a.csv -m roc_auc", "--like sklearn", "--like sklearn", .75},
		{"a.csv -m auc --lable label", "did you mean --label", "lable => label", .75},
		{"a.csv -m gauc --group usr", `did you mean "user"`, "usr => user", .75},
		{"a.csv -m count --window 1", "--step-rows", "--step-rows 3", 3},
		{"a.csv -m auc --level 0.9", "--ci", "--ci", .75},
		{"a.csv -m auc --require ci_low(auc)>=0", "--ci", "--ci", .75},
		{"a.csv -m mrr --drop-self", "--doc", "--doc doc --group user", 1},
	} {
		if _, said := evalIn(t, dir, tc.line); !strings.Contains(said, tc.cure) {
			t.Errorf("%s: got %q, which lacks the cure %q", tc.line, said, tc.cure)
		}
		line := tc.line + " " + tc.followed
		if old, with, ok := strings.Cut(strings.ReplaceAll(tc.followed, "~", " "), " => "); ok {
			line = strings.Replace(tc.line, old, with, 1)
		}
		report, said := evalIn(t, dir, line)
		if report.Results == nil || !(math.Abs(report.Results[0].Value-tc.want) < 1e-12) || strings.Contains(said, tc.cure) {
			t.Errorf("%s: got %+v and %q, want %v", line, report.Results, said, tc.want)
		}
	}
}
