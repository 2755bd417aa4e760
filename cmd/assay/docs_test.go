package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/describe"
	"github.com/assay-eval/assay/internal/like"
	"github.com/assay-eval/assay/internal/teststore"
	"github.com/assay-eval/assay/metric"
)

var update = flag.Bool("update", false, "rewrite the expected output in the docs and scripts")

const root = "../.."

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// compareFile checks a page against what it should say, or rewrites it.
func compareFile(t *testing.T, path string, current func(page string) string) {
	t.Helper()
	page := read(t, path)
	want := current(page)
	switch {
	case want == page:
	case *update:
		write(t, path, []byte(want))
	default:
		t.Errorf("%s is out of date; run go test ./cmd/assay -update and read the difference", path)
	}
}

const marker = "<!-- The rest is generated from the registry: go test ./cmd/assay -update -->\n\n"

func TestLikeReference(t *testing.T) {
	compareFile(t, root+"/docs/migrating.md", func(page string) string {
		intro, _, _ := strings.Cut(page, marker)
		table := "| `--like` | defaults | further names |\n|---|---|---|\n"
		for _, tool := range metric.Tools() {
			names, defaults := like.Conventions(tool)
			changed := "as assay's"
			if defaults != nil {
				changed = "`" + strings.Join(defaults, "`, `") + "`"
			}
			table += "| `" + tool + "` | " + changed + " | " + listNames(names) + " |\n"
		}
		table += "\n| `--like` | with three or more score columns | with several labels |\n|---|---|---|\n"
		for _, tool := range metric.Tools() {
			if multiClass, multiLabel := like.ShapeConventions(tool); multiClass != nil {
				table += "| `" + tool + "` | " + listNames(multiClass) + " | " + listNames(multiLabel) + " |\n"
			}
		}
		return intro + marker + table
	})
}

func listNames(names map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		pairs = append(pairs, "`"+name+"` is `"+names[name]+"`")
	}
	return strings.Join(pairs, ", ")
}

func TestMetricReference(t *testing.T) {
	compareFile(t, root+"/docs/metrics.md", func(page string) string {
		intro, _, _ := strings.Cut(page, marker)
		var out strings.Builder
		if err := describe.Reference(&out, metric.All()); err != nil {
			t.Fatal(err)
		}
		return intro + marker + out.String()
	})
}

// TestDocCommands runs each "$" line of each console block, and holds the lines
// below it to what it prints. Commands that test, benchmark or regenerate the
// project stand in sh blocks, and .ci/run runs them.
func TestDocCommands(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the docs' commands need a POSIX shell")
	}
	blocks := regexp.MustCompile("(?s)```console\n.*?```")
	commands := regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*\n)`)
	startBucketOfLogs(t)
	for _, path := range pages() {
		compareFile(t, path, func(page string) string {
			dir := t.TempDir() // so that a command may write files
			if err := os.CopyFS(dir+"/examples", os.DirFS(root+"/examples")); err != nil {
				t.Fatal(err)
			}
			return blocks.ReplaceAllStringFunc(page, func(block string) string {
				out := "```console\n"
				for _, command := range commands.FindAllStringSubmatch(block, -1) {
					out += command[0] + printedBy(command[1], dir)
				}
				return out + "```"
			})
		})
	}
}

func printedBy(command, dir string) string {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = dir
	if strings.HasPrefix(command, "go ") {
		cmd.Dir = root
		cmd.Env = append(os.Environ(), "GOBIN="+dir)
	}
	printed, _ := cmd.CombinedOutput() // A failure shows in what it prints.
	return regexp.MustCompile("(?m)^go: downloading .*\n").ReplaceAllString(string(printed), "")
}

// startBucketOfLogs serves a copy of examples/logs, as the docs suppose.
func startBucketOfLogs(t *testing.T) {
	store := teststore.Start(t)
	const logs = root + "/examples/logs/"
	files, _ := filepath.Glob(logs + "*/*/*.csv") // The pattern is well formed.
	for _, path := range files {
		store.Put(strings.TrimPrefix(filepath.ToSlash(path), logs), []byte(read(t, path)))
	}
}

func pages() []string {
	docs, _ := filepath.Glob(root + "/docs/*.md")
	return append(docs, root+"/README.md", root+"/CONTRIBUTING.md")
}

func TestDocLinks(t *testing.T) {
	links := regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	headings := regexp.MustCompile(`(?m)^#+ (.*)`)
	marks := regexp.MustCompile(`[^\w -]`)
	for _, path := range pages() {
		for _, link := range links.FindAllStringSubmatch(read(t, path), -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path)))
			_, err := os.Stat(target)
			if err != nil || link[2] != "" && !slices.ContainsFunc(headings.FindAllStringSubmatch(read(t, target), -1), func(heading []string) bool {
				return strings.ToLower(strings.ReplaceAll(marks.ReplaceAllString(heading[1], ""), " ", "-")) == link[2]
			}) {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	}
}

// The two files that CONTRIBUTING.md shows are all that a metric needs.
func TestAddingAMetric(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the module again")
	}
	dir, files := t.TempDir(), map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```go\n(// (\\S+)\n.*?)```").FindAllStringSubmatch(read(t, root+"/CONTRIBUTING.md"), -1) {
		files[block[2]] = write(t, filepath.Join(dir, filepath.Base(block[2])), []byte(block[1]))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": files}) // Text cannot fail.
	flag := "-overlay=" + write(t, dir+"/overlay.json", overlay)
	for _, step := range []struct{ args, want string }{
		{"test -vet=off -v -short -run Bias|SplitLaw/bias . ./metric", `(?s)PASS: TestSplitLaw/bias.*PASS: TestBias`},
		{"run ./cmd/assay eval examples/clicks.csv -m bias --by country --ci", `country=DE +bias +-?0\.\d+ +-?0\.\d+ to`},
	} {
		cmd := exec.Command("go", slices.Insert(strings.Fields(step.args), 1, flag)...)
		cmd.Dir = root
		out, err := cmd.CombinedOutput()
		if err != nil || len(files) != 2 || !regexp.MustCompile(step.want).Match(out) {
			t.Errorf("go %s, with %d files: %v\n%s", step.args, len(files), err, out)
		}
	}
}
