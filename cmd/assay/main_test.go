package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"assay": main}) }

// status runs a command and checks its exit status: status N COMMAND ARG...
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit := (*exec.ExitError)(nil); errors.As(ts.Exec(args[1], args[2:]...), &exit) {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"status": status},
		UpdateScripts: *update,
	})
}

// Each step must come out while the input is still open.
func TestFollowsAPipe(t *testing.T) {
	cmd := exec.Command("assay", "eval", "-", "-m", "sum", "--step-rows", "2", "--window", "1", "--format", "jsonl")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	lines := bufio.NewScanner(out)
	for step, text := range []string{"pred\n0\n0\n1", "\n1\n", "2\n2\n"} {
		_, err := io.WriteString(in, text)
		if err != nil || !lines.Scan() || !strings.HasSuffix(lines.Text(), fmt.Sprintf(`"value":%d}`, step)) {
			t.Fatalf("step %d: got %q, %v", step, lines.Text(), err)
		}
	}
	err := in.Close()
	if err != nil || lines.Scan() || cmd.Wait() != nil {
		t.Errorf("at the end: %q, %v", lines.Text(), err)
	}
}

// A step's failure comes out while the input is still open, and decides the status though the last step passes.
func TestGatesFollowAPipe(t *testing.T) {
	checkFailsAtOnce(t, "--step-rows 1 --format jsonl", "step 1")
	checkFailsAtOnce(t, "--time ts --step 1h", "step 1 (2026-03-01 01:00 to 2026-03-01 02:00)")
}

func checkFailsAtOnce(t *testing.T, flags, when string) {
	cmd := exec.Command("assay", strings.Fields("eval - --require sum>1 --window 1 "+flags)...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StderrPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	lines := bufio.NewScanner(out)
	_, err := io.WriteString(in, "pred,ts\n2,2026-03-01 00:30\n0,2026-03-01 01:30\n2,2026-03-01 02:30\n")
	if err != nil || !lines.Scan() || lines.Text() != "assay: failed: sum>1: it is 0 for pred at "+when {
		t.Fatalf("got %q, %v", lines.Text(), err)
	}
	err = in.Close()
	if err != nil || lines.Scan() || cmd.Wait() == nil || cmd.ProcessState.ExitCode() != exitUnmet {
		t.Errorf("at the end: %q, %v, %v", lines.Text(), err, cmd.ProcessState)
	}
}

func TestVersionNamesItsCommit(t *testing.T) {
	for modified, want := range map[string]string{"false": " commit=0123456789ab", "true": " commit=0123456789ab+modified"} {
		got := commitOf([]debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: modified}})
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
