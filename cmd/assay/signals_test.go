//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A stalledSave is a command that has prepared its state, and waits for its long report to be read.
type stalledSave struct {
	*exec.Cmd
	report io.ReadCloser
	stderr strings.Builder
}

func stallSave(t *testing.T, command ...string) *stalledSave {
	rows := []string{"pred"}
	for i := range 10_000 {
		rows = append(rows, fmt.Sprint(i))
	}
	args := slices.Concat(command[1:], []string{"eval", "-", "-m", "sum", "--by", "pred", "--format", "jsonl", "--save", "a.assay"})
	s := &stalledSave{Cmd: exec.CommandContext(t.Context(), command[0], args...)}
	s.Dir, s.Stdin, s.Stderr = t.TempDir(), strings.NewReader(strings.Join(rows, "\n")), &s.stderr
	var err error
	s.report, err = s.StdoutPipe()
	if err := errors.Join(err, s.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := s.report.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *stalledSave) endsWith(t *testing.T, status int, message, files string) {
	t.Helper()
	_ = s.Wait() // The status is checked below.
	entries, err := os.ReadDir(s.Dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if s.ProcessState.ExitCode() != status || !strings.Contains(s.stderr.String(), message) || strings.Join(names, " ") != files || err != nil {
		t.Errorf("%v, with the files %q (%v) and the message %q; want status %d, %q and %q", s.ProcessState, names, err, &s.stderr, status, files, message)
	}
}

func TestASignalLeavesNoPartFile(t *testing.T) {
	for _, interrupt := range []os.Signal{syscall.SIGHUP, syscall.SIGTERM, os.Interrupt} {
		if signal.Ignored(interrupt) { // The command would inherit that.
			continue
		}
		s := stallSave(t, "assay")
		if err := s.Process.Signal(interrupt); err != nil {
			t.Fatal(err)
		}
		s.endsWith(t, exitInterrupted, "a.assay did not get the new state", "")
	}
}

func TestAnIgnoredHangupStaysIgnored(t *testing.T) {
	s := stallSave(t, "nohup", "assay")
	if err := s.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	if _, err := io.Copy(io.Discard, s.report); err != nil {
		t.Fatal(err)
	}
	s.endsWith(t, 0, "", "a.assay")
}

func TestAReaderThatLeavesCostsNoState(t *testing.T) {
	s := stallSave(t, "assay")
	if err := s.report.Close(); err != nil {
		t.Fatal(err)
	}
	s.endsWith(t, exitFailure, "the state was saved to a.assay", "a.assay")
}
