package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/capi"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/like"
	"github.com/assay-eval/assay/internal/show"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

// A surface is what users may rely on, a fact to a line, so that an addition changes no line.
type surface map[string]bool

func (s surface) add(format string, args ...any) { s[fmt.Sprintf(format, args...)] = true }

// hold fails if a line of the listing is no longer true. -update adds lines, and never takes one away.
func (s surface) hold(t *testing.T, listing string) {
	t.Helper()
	compareFile(t, root+"/api/"+listing, func(page string) string {
		for line := range strings.Lines(page) {
			line = strings.TrimSpace(line)
			if !s[line] {
				t.Errorf("api/%s promises what is gone or changed: %s", listing, line)
				s[line] = true
			}
		}
		return strings.Join(slices.Sorted(maps.Keys(s)), "\n") + "\n"
	})
}

func TestCommandAPI(t *testing.T) {
	s := surface{}
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		s.add("%s", cmd.CommandPath())
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			flag := cmd.CommandPath() + " --" + f.Name
			value := f.Value
			if watched, ok := value.(*lastWins); ok {
				value = watched.Value
			}
			if c, ok := value.(choice); ok {
				for _, value := range c.values {
					s.add("%s %s", flag, value)
				}
				return
			}
			s.add("%s %s, default %q", flag, f.Value.Type(), f.DefValue)
			if f.Shorthand != "" {
				s.add("%s is -%s", flag, f.Shorthand)
			}
		})
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(newRoot())
	s.add("exit status: failure %d, usage %d, unmet %d, interrupted %d", exitFailure, exitUsage, exitUnmet, exitInterrupted)
	s.hold(t, "command.txt")
}

func TestSpecAPI(t *testing.T) {
	s := surface{}
	option := func(owner string, o metric.Option) {
		s.add("%s default %q", owner, o.Default)
		if o.Choices == nil {
			s.add("%s takes %s", owner, o.Values())
		}
		for _, value := range o.Choices {
			s.add("%s=%s", owner, value)
		}
	}
	for _, def := range metric.All() {
		name := def.Usage()
		s.add("%s", name)
		if def.At != nil {
			option(name+" @", *def.At)
		}
		for _, alias := range def.Aliases {
			s.add("%s alias %s", name, alias)
		}
		for _, o := range def.Options {
			option(name+":"+o.Name, o)
		}
		for _, o := range def.Common() {
			s.add("%s:%s", name, o.Name)
			option("*:"+o.Name, o)
		}
		for _, key := range detailsOf(t, def) {
			s.add("%s detail %s", name, key)
		}
	}
	for _, tool := range metric.Tools() {
		names, defaults := like.Conventions(tool)
		for name, spec := range names {
			s.add("--like %s: %s is %s", tool, name, spec)
		}
		for _, spec := range defaults {
			s.add("--like %s: default %s", tool, spec)
		}
		multiClass, multiLabel := like.ShapeConventions(tool)
		for shape, specs := range map[string]map[string]string{"three or more classes": multiClass, "several labels": multiLabel} {
			for name, spec := range specs {
				s.add("--like %s, with %s: %s is %s", tool, shape, name, spec)
			}
		}
	}
	s.hold(t, "specs.txt")
}

// detailsOf tries several kinds of rows, since an undefined value has few details.
func detailsOf(t *testing.T, def metric.Def) (keys []string) {
	for _, text := range testrows.Specs(def) {
		specs, err := metric.Parse(text)
		if err != nil || len(specs) > 1 {
			return nil // A set's details are its members'.
		}
		for seed := range uint64(6) {
			rows := testrows.Awkward(rand.New(rand.NewPCG(seed, 0)), specs[0].Needs, 200, 1+2*int(seed%2))
			report, err := assay.Evaluate(t.Context(), rows.Config(text), rows.Batch(nil, 0, rows.Len()))
			if err != nil {
				t.Fatal(err)
			}
			keys = slices.AppendSeq(keys, maps.Keys(report.Results[0].Details))
		}
	}
	return keys
}

// The keys of a report are also tags in api/go.txt.
func TestOutputAPI(t *testing.T) {
	s := surface{}
	var visit func(path string, v any)
	visit = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, inner := range v {
				if key != "slice" {
					visit(path+"."+key, inner)
				}
			}
		case []any:
			for _, inner := range v {
				visit(path+"[]", inner)
			}
		case nil:
		default:
			s.add("%s %T", path, v)
		}
	}
	run := func(line string) []byte {
		out, err := exec.Command("assay", strings.Fields(strings.Replace(line, "FILE", root+"/examples/clicks.csv", 1))...).Output()
		exit := (*exec.ExitError)(nil)
		if err != nil && (!errors.As(err, &exit) || exit.ExitCode() != exitUnmet) {
			t.Fatalf("%s: %v", line, err)
		}
		return out
	}
	saved := t.TempDir() + "/a.assay"
	run("eval FILE -m ndcg --group user --like sklearn --ties best --relevant-from 1 --positive 1 --missing skip --logits --negative-rate 0.5 --where pred>0 --by country --step-rows 900 --save " + saved)
	launch := root + "/examples/launch.csv"
	for _, line := range []string{
		"compare FILE -m auc --pred pred --pred pred_b --by country --require auc>1",
		"compare FILE -m accuracy --pred pred --pred pred_b",
		"compare " + launch + " -m logloss,brier --pred old --pred new --find country,device",
		"compare " + launch + " -m logloss --pred old --where week==2 --baseline-where week==1 --by device",
		"curve roc FILE", "info testdata/states/v1-monitors.assay", "info " + saved,
	} {
		var v any
		if err := json.Unmarshal(run(line+" --format json"), &v); err != nil {
			t.Fatal(err)
		}
		visit(strings.Fields(line)[0]+" JSON ", v)
	}
	for _, line := range []string{"eval FILE", "curve roc FILE", "curve pr FILE", "curve lift FILE", "curve calibration FILE"} {
		header, _, _ := strings.Cut(string(run(line+" --format csv")), "\n")
		for i, name := range strings.Split(header, ",") {
			s.add("%s CSV column %d %s", strings.TrimSuffix(line, " FILE"), i, name)
		}
	}
	s.hold(t, "output.txt")
}

func TestCAPI(t *testing.T) {
	code := strings.Join(strings.Fields(regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(read(t, root+"/cmd/libassay/assay.h"), "")), " ")
	s := surface{}
	// A struct is one line, since a further field would break its callers' layout.
	for _, declaration := range regexp.MustCompile(`ASSAY_\w+ = \d+|typedef (struct \{.*?\})?.*?;|\w+ assay_\w+\(.*?;`).FindAllString(code, -1) {
		s.add("%s", declaration)
	}
	for _, request := range []reflect.Type{reflect.TypeFor[show.Request](), reflect.TypeFor[capi.Question](), reflect.TypeFor[job.Model]()} {
		for _, field := range reflect.VisibleFields(request) {
			key := field.Tag.Get("json")
			if key != "" && key != "-" && key != "home" { // home is the Python package's own.
				s.add("%s key %s %s", map[bool]string{true: "model", false: "request"}[request.Name() == "Model"], key, jsonType(field.Type))
			}
		}
	}
	s.hold(t, "c.txt")
}

func jsonType(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return "any"
	case t.Kind() == reflect.Pointer:
		return jsonType(t.Elem())
	case t.Kind() == reflect.Slice:
		return "[]" + jsonType(t.Elem())
	}
	return t.Kind().String()
}
