package assay_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/assay-eval/assay"

// layers reads the map in docs/architecture.md, and returns each package's row in it.
func layers(t *testing.T) map[string]int {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := map[string]int{}
	for row, line := range strings.Split(section, "\n") {
		cells := strings.Split(line, "|")
		if len(cells) < 3 {
			continue
		}
		for _, match := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cells[1], -1) {
			rows[match[1]] = row
		}
	}
	return rows
}

// eachSource calls visit with each Go file of the product, and the name that the map has for its package.
func eachSource(t *testing.T, visit func(name string, file *ast.File, files *token.FileSet)) {
	files := token.NewFileSet()
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() && regexp.MustCompile(`^\.|test|^(examples|bench|dist|build)$`).MatchString(entry.Name()) {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err == nil {
			visit(path.Base(path.Join(module, filepath.ToSlash(filepath.Dir(name)))), file, files)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsPointDown(t *testing.T) {
	rows := layers(t)
	eachSource(t, func(name string, file *ast.File, files *token.FileSet) {
		if name == "assay" && file.Name.Name == "main" {
			name = "cmd/assay"
		}
		if rows[name] == 0 {
			t.Errorf("%s is not in the map of packages", name)
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if strings.HasPrefix(imported, module) && rows[path.Base(imported)] <= rows[name] {
				t.Errorf("%v: %s is not below %s in the map of packages", files.Position(spec.Pos()), imported, name)
			}
		}
	})
}

func TestNoIfHeaderHidesAnEffect(t *testing.T) {
	eachSource(t, func(_ string, file *ast.File, files *token.FileSet) {
		for node := range ast.Preorder(file) {
			statement, ok := node.(*ast.IfStmt)
			if !ok || statement.Init == nil {
				continue
			}
			header, assigns := statement.Init.(*ast.AssignStmt)
			if !assigns || header.Tok != token.DEFINE {
				t.Errorf("%v: give the effect a line of its own", files.Position(statement.Pos()))
			}
		}
	})
}
