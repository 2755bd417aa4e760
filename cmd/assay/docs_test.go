package main

import (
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
	"github.com/assay-eval/assay/metric"
)

var update = flag.Bool("update", false, "rewrite the expected output in the docs and scripts")

const root = "../.."

// compare checks a page against what it should say, or rewrites it.
func compare(t *testing.T, path string, current func(page string) string) {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	switch want := current(string(page)); {
	case want == string(page):
	case *update:
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("%s is out of date; run go test ./cmd/assay -update and read the difference", path)
	}
}

const marker = "<!-- The rest is generated from the registry: go test ./cmd/assay -update -->\n\n"

func TestLikeReference(t *testing.T) {
	compare(t, root+"/docs/other-tools.md", func(page string) string {
		intro, _, _ := strings.Cut(page, marker)
		table := "| `--like` | defaults | further names |\n|---|---|---|\n"
		for _, tool := range metric.Tools() {
			names, defaults := like.Conventions(tool)
			var pairs []string
			for _, name := range slices.Sorted(maps.Keys(names)) {
				pairs = append(pairs, "`"+name+"` is `"+names[name]+"`")
			}
			changed := "as assay's"
			if defaults != nil {
				changed = "`" + strings.Join(defaults, "`, `") + "`"
			}
			table += "| `" + tool + "` | " + changed + " | " + strings.Join(pairs, ", ") + " |\n"
		}
		return intro + marker + table
	})
}

func TestMetricReference(t *testing.T) {
	compare(t, root+"/docs/metrics.md", func(page string) string {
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
	pages, _ := filepath.Glob(root + "/docs/*.md")
	blocks := regexp.MustCompile("(?s)```console\n.*?```")
	for _, path := range append(pages, root+"/README.md") {
		compare(t, path, func(page string) string {
			dir := t.TempDir() // so that a command may write files
			if err := os.CopyFS(dir+"/examples", os.DirFS(root+"/examples")); err != nil {
				t.Fatal(err)
			}
			return blocks.ReplaceAllStringFunc(page, func(block string) string {
				out := "```console\n"
				for line := range strings.Lines(block) {
					if command, ok := strings.CutPrefix(line, "$ "); ok {
						cmd := exec.Command("sh", "-c", command)
						if cmd.Dir = dir; strings.HasPrefix(command, "go ") {
							cmd.Dir, cmd.Env = root, append(os.Environ(), "GOBIN="+dir)
						}
						printed, _ := cmd.CombinedOutput() // A failure shows in what it prints.
						out += line + regexp.MustCompile("(?m)^go: downloading .*\n").ReplaceAllString(string(printed), "")
					}
				}
				return out + "```"
			})
		})
	}
}
