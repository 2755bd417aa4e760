package monitor

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/assay-eval/assay/internal/suggest"
)

// maxFileSize is the largest file, in bytes.
const maxFileSize = 16 << 20

// A File is what a YAML file defines.
type File struct {
	Monitors []Spec
	Tasks    []Task
}

type fileNodes struct {
	Monitors []yaml.Node `yaml:"monitors"`
	Tasks    yaml.Node   `yaml:"tasks"`
}

func readNodes(r io.Reader) (file fileNodes, err error) {
	text, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return file, err
	}
	if len(text) > maxFileSize {
		return file, fmt.Errorf("the file is larger than the limit of %d MiB; check that it is the monitor file", maxFileSize>>20)
	}
	if err := yaml.Unmarshal(text, &file); err != nil {
		return file, yamlError(err)
	}
	return file, nil
}

// ReadSpecs reads the list "monitors" of a Paddle configuration in YAML, and ignores every other key.
func ReadSpecs(r io.Reader) ([]Spec, error) {
	file, err := readNodes(r)
	if err != nil {
		return nil, err
	}
	if len(file.Monitors) == 0 {
		return nil, errors.New(`there are no monitors; list them under the top-level key "monitors"`)
	}
	return decodeSpecs(file.Monitors)
}

// ReadFile is ReadSpecs for the lists "monitors" and "tasks", of which either may be absent.
func ReadFile(r io.Reader) (f File, err error) {
	file, err := readNodes(r)
	if err != nil {
		return f, err
	}
	f.Monitors, err = decodeSpecs(file.Monitors)
	if err != nil {
		return f, err
	}
	if f.Monitors != nil && !definesTasks(&file.Tasks) { // A trainer's file may have a key of that name for its own use.
		return f, nil
	}
	f.Tasks, err = decodeTasks(&file.Tasks)
	if err == nil && f.Monitors == nil && f.Tasks == nil {
		return f, errors.New(`there are no monitors and no tasks; list them under the top-level key "monitors" or "tasks"`)
	}
	return f, err
}

func decodeSpecs(nodes []yaml.Node) (specs []Spec, err error) {
	for _, node := range nodes {
		spec, err := decode(&node)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", node.Line, err)
		}
		if slices.ContainsFunc(specs, func(s Spec) bool { return s.Name == spec.Name }) {
			return nil, fmt.Errorf("line %d: %w", node.Line, errTaken(entry{Spec: spec}))
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func yamlError(err error) error {
	oneLine := strings.Join(strings.Fields(err.Error()), " ")
	return fmt.Errorf("%s; correct the YAML, which has plain spaces and no tabs, "+
		"and in which monitors or tasks is a list of entries with keys such as name and label", oneLine)
}

func decode(node *yaml.Node) (Spec, error) {
	var fields struct {
		Spec       `yaml:",inline"`
		PhaseName  string `yaml:"phase"`
		BucketText string `yaml:"bucket_size"`
	}
	if err := node.Decode(&fields); err != nil {
		return Spec{}, yamlError(err)
	}
	s := fields.Spec
	if fields.PhaseName == "JOINING" {
		s.Phase = Join
	}
	if fields.BucketText != "" {
		s.BucketSize, _ = strconv.Atoi(strings.ReplaceAll(fields.BucketText, "_", ""))
		if s.BucketSize < 1 {
			return s, fmt.Errorf("monitor %q: bucket_size cannot be %s; give a whole number of at least 1",
				s.Name, suggest.Quote(fields.BucketText))
		}
	}
	_, err := s.compile()
	return s, err
}
