package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// The input never ends, so the bar must show, and only the signal can stop the run.
func TestProgressBarAndInterrupt(t *testing.T) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip("no terminals here:", err)
	}
	n, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	if err != nil || unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0) != nil {
		t.Fatal("cannot unlock the terminal:", err)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	var stdout bytes.Buffer
	cmd := exec.Command("assay", "eval", "/dev/stdin", "-m", "auc")
	cmd.Stdout, cmd.Stderr = &stdout, terminal
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil || terminal.Close() != nil {
		t.Fatal("cannot start the command:", err)
	}
	defer time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
	words := bufio.NewScanner(screen)
	words.Split(bufio.ScanWords)
	for words.Scan() && words.Text() != "evaluating" {
	}
	if words.Text() != "evaluating" || cmd.Process.Signal(os.Interrupt) != nil {
		t.Fatal("no progress bar appeared")
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted || stdout.Len() > 0 {
		t.Errorf("got %v and output %q, want status %d and none", err, &stdout, exitInterrupted)
	}
}
