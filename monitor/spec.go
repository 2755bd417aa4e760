// Package monitor keeps named metric sets, each with its own columns and rows, and feeds them all from one pass.
// They are tasks, or the monitors of Paddle's fleet, which also have a phase. It reads both from YAML.
package monitor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/suggest"
)

// A Phase is a stage of training. Only the current phase's monitors are fed.
type Phase int

// The phases.
const (
	Update Phase = 0
	Join   Phase = 1
)

// A Method says which rows a monitor takes and what it computes.
type Method string

// The methods. All but WuAUC compute the metric set ctr.
const (
	AUC               Method = "AucCalculator"               // all rows
	MaskAUC           Method = "MaskAucCalculator"           // rows whose Mask is not 0
	CmatchRankAUC     Method = "CmatchRankAucCalculator"     // rows whose CmatchVar is in CmatchGroup
	CmatchRankMaskAUC Method = "CmatchRankMaskAucCalculator" // both filters; Mask is optional
	MultiTaskAUC      Method = "MultiTaskAucCalculator"      // each row scored by its first matching entry's Target
	WuAUC             Method = "WuAucCalculator"             // uauc and wuauc by UID
)

var methods = []string{
	string(AUC), string(MaskAUC), string(CmatchRankAUC), string(CmatchRankMaskAUC), string(MultiTaskAUC), string(WuAUC),
}

// A Spec defines a monitor. Label, Target, Mask, CmatchVar and UID name columns of Batch.Columns.
type Spec struct {
	Name   string `yaml:"name" json:"name,omitempty"`
	Method Method `yaml:"method" json:"method,omitempty"`
	Label  string `yaml:"label" json:"label,omitempty"`
	// Target is the score. For MultiTaskAUC it lists a column for each entry of CmatchGroup, separated by spaces.
	Target string `yaml:"target" json:"target,omitempty"`
	Phase  Phase  `yaml:"-" json:"phase,omitempty"`
	// BucketSize is the bins of auc and bucket_error. 0 means 1,000,000.
	BucketSize int    `yaml:"-" json:"bucket_size,omitempty"`
	Mask       string `yaml:"mask" json:"mask,omitempty"`
	// CmatchVar holds a cmatch below 2^32, with rank 0, or else a cmatch in its high 32 bits and a rank in its low 8.
	CmatchVar string `yaml:"cmatch_var" json:"cmatch_var,omitempty"`
	// CmatchGroup lists CMATCH_RANK entries, such as "222_0 223_1".
	CmatchGroup string `yaml:"cmatch_group" json:"cmatch_group,omitempty"`
	// IgnoreRank matches on the cmatch alone.
	IgnoreRank bool   `yaml:"ignore_rank" json:"ignore_rank,omitempty"`
	UID        string `yaml:"uid" json:"uid,omitempty"`
	// Metrics, if set, replaces the method's own.
	Metrics []string `yaml:"-" json:"metrics,omitempty"`
}

// compile checks the spec, and works out which rows go with which score column.
func (s *Spec) compile() (*selector, error) {
	sel, err := s.selector()
	if err != nil {
		return nil, fmt.Errorf("monitor %q: %w", s.Name, err)
	}
	return sel, nil
}

// byCmatch reports whether the method chooses rows by their cmatch.
func (s *Spec) byCmatch() bool {
	return s.Method == CmatchRankAUC || s.Method == CmatchRankMaskAUC || s.Method == MultiTaskAUC
}

// check refuses a spec that lacks a key which its method needs, or has an unknown method or phase.
func (s *Spec) check() error {
	for _, key := range []struct {
		name, value string
		needed      bool
	}{
		{"name", s.Name, true},
		{"method", string(s.Method), true},
		{"label", s.Label, true},
		{"target", s.Target, true},
		{"mask", s.Mask, s.Method == MaskAUC},
		{"uid", s.UID, s.Method == WuAUC},
		{"cmatch_var", s.CmatchVar, s.byCmatch()},
		{"cmatch_group", s.CmatchGroup, s.byCmatch()},
	} {
		if key.needed && strings.TrimSpace(key.value) == "" {
			return fmt.Errorf("%s is missing; add it", key.name)
		}
	}
	switch {
	case !slices.Contains(methods, string(s.Method)):
		return fmt.Errorf("there is no method %s; %s", suggest.Quote(string(s.Method)), suggest.Cure(string(s.Method), methods))
	case s.Phase != Join && s.Phase != Update:
		return fmt.Errorf("there is no phase %d; use Join or Update", s.Phase)
	}
	return nil
}

func (s *Spec) selector() (*selector, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	sel := &selector{label: s.Label, targets: []string{s.Target}}
	if s.Method == MaskAUC || s.Method == CmatchRankMaskAUC {
		sel.mask = s.Mask
	}
	if s.Method == WuAUC {
		sel.uid = s.UID
	}
	if !s.byCmatch() {
		return sel, nil
	}
	sel.cmatch = s.CmatchVar
	sel.ignoreRank = s.IgnoreRank && s.Method != MultiTaskAUC
	entries := strings.Fields(s.CmatchGroup)
	targets := slices.Repeat(sel.targets, len(entries))
	if s.Method == MultiTaskAUC {
		targets = strings.Fields(s.Target)
		if len(targets) != len(entries) {
			return nil, fmt.Errorf("target lists %d columns and cmatch_group %d entries; give a column for each entry",
				len(targets), len(entries))
		}
	}
	return sel, sel.route(entries, targets)
}
