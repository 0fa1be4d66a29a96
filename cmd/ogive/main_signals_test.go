//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ogive-go/ogive/internal/file/wholefile"
)

// TestStuckCommand is the child process of TestSignals. It starts to write a file, and then ignores its context.
func TestStuckCommand(t *testing.T) {
	mode, isChild := os.LookupEnv("OGIVE_TEST_STUCK")
	if !isChild {
		t.Skip("only TestSignals runs this")
	}
	ctx := interruptible()
	if mode == "saving" {
		defer savePartialWork()()
	}
	err := wholefile.Output{Path: "in.npy", Kind: wholefile.NPY}.Write(ctx, func(*os.File) error {
		fmt.Println("writing")
		<-ctx.Done()
		if mode == "saving" {
			time.Sleep(2 * gracePeriod)
			fmt.Println("still running")
		}
		time.Sleep(time.Minute)
		return nil
	})
	t.Fatal("the process did not exit:", err)
}

func TestSignals(t *testing.T) {
	if testing.Short() {
		t.Skip("starts processes")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	enterDirWithInput(t)
	for _, test := range []struct {
		mode    string
		signals []syscall.Signal // each is sent after the child has printed a line
	}{
		{"", []syscall.Signal{syscall.SIGTERM}},
		{"", []syscall.Signal{syscall.SIGHUP}},
		{"saving", []syscall.Signal{syscall.SIGINT, syscall.SIGINT}},
	} {
		if signal.Ignored(test.signals[0]) { // as under nohup, and the child would inherit that
			continue
		}
		var stderr strings.Builder
		child := exec.Command(self, "-test.run=^TestStuckCommand$")
		child.Env, child.Stderr = append(os.Environ(), "OGIVE_TEST_STUCK="+test.mode), &stderr
		stdout, err := child.StdoutPipe()
		if err != nil || child.Start() != nil {
			t.Fatal("cannot start the child process")
		}
		lines := bufio.NewScanner(stdout)
		for i, s := range test.signals {
			if !lines.Scan() || child.Process.Signal(s) != nil {
				t.Errorf("%v: the process ended before signal %d", test, i+1)
			}
		}
		_ = child.Wait() // the status is checked next
		if status := child.ProcessState.ExitCode(); status != exitInterrupted || stderr.String() != "ogive: interrupted\n" {
			t.Errorf("%v: status %d, %q", test, status, &stderr)
		}
		wantNothingWritten(t)
	}
}
