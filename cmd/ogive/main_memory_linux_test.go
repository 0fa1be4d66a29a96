package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/engine/headroom"
	"github.com/ogive-go/ogive/internal/file/npy"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// TestCappedCommand is the child process of TestMemoryCaps.
func TestCappedCommand(t *testing.T) {
	if os.Getenv("OGIVE_TEST_CAPPED") == "" {
		t.Skip("only TestMemoryCaps runs this")
	}
	// As main, but the arguments follow the test's own.
	headroom.Enforce()
	os.Exit(run(t.Context(), flag.Args(), os.Stdout, os.Stderr))
}

// runCapped runs a command line in a process of its own, after "ulimit option kibibytes".
func runCapped(t *testing.T, option string, kibibytes int, line string) (stderr string, status int) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var errs strings.Builder
	child := exec.Command("sh", "-c", fmt.Sprintf(`ulimit %s %d && exec "$0" -test.run=^TestCappedCommand$ %s`, option, kibibytes, line), self)
	child.Env, child.Stderr = append(os.Environ(), "OGIVE_TEST_CAPPED=1", "GOMAXPROCS=2", "GOGC=100"), &errs
	_ = child.Run() // the caller checks the status
	return errs.String(), child.ProcessState.ExitCode()
}

// writeSparse writes a file that starts with head, and goes on with zeros that take no room on the disk.
func writeSparse(t *testing.T, path string, head []byte, zeros int64) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, head, 0o600), os.Truncate(path, int64(len(head))+zeros)); err != nil {
		t.Fatal(err)
	}
}

// writeLargeInputs writes a file of each kind that is within the limits and needs a gigabyte, or that claims to.
func writeLargeInputs(t *testing.T) {
	writeSparse(t, "line.npy", npy.Header{ItemSize: 4, Shape: []int64{1 << 28}}.Bytes(), 1<<30)
	writeSparse(t, "book.txt", []byte("text"), 1<<30-4)

	var archive, photo bytes.Buffer
	w := zip.NewWriter(&archive)
	head := npy.Header{ItemSize: 2, Shape: []int64{1000, 500, 500}}.Bytes()
	x, errX := w.CreateRaw(&zip.FileHeader{Name: "x.npy", CompressedSize64: uint64(len(head)) + 1<<17, UncompressedSize64: uint64(len(head)) + 500e6})
	_, _ = x.Write(append(head, make([]byte, 1<<17)...))
	y, errY := w.Create("y.npy")
	_, _ = y.Write(append(npy.Header{ItemSize: 2, Shape: []int64{1000}}.Bytes(), bytes.Repeat([]byte{0, 0, 0, 0x3c}, 500)...)) // 0 and 1
	if err := errors.Join(errX, errY, w.Close(), jpeg.Encode(&photo, image.NewRGBA(image.Rect(0, 0, 8, 8)), nil)); err != nil {
		t.Fatal(err)
	}
	writeSparse(t, "images.npz", archive.Bytes(), 0)
	const frameHeader = "\xff\xc0\x00\x11\x08" // which the height and the width follow
	large := bytes.Replace(photo.Bytes(), []byte(frameHeader+"\x00\x08\x00\x08"), []byte(frameHeader+"\x1f\x40\x1f\x40"), 1)
	for i := range 20 {
		writeSparse(t, fmt.Sprintf("photos/%d/%d.jpg", i%2, i), large, 0)
	}
}

// A job that is within the stated limits and too large for the process is refused in a sentence. Go's own report is a trace.
func TestMemoryCaps(t *testing.T) {
	if testing.Short() {
		t.Skip("starts processes, which an emulator cannot")
	}
	testkit.SkipUnderRace(t, "the race detector reserves terabytes of addresses")
	t.Chdir(t.TempDir())
	writeLargeInputs(t)
	const train = "compare --activations relu,gelu --seeds 2 --steps 2 --lr 0.001 "
	for option, kibibytes := range map[string]int{"-v": 2_000_000, "-d": 600_000} {
		refusal := regexp.MustCompile(`^ogive: .* needs about [\d.]+ [MG]B of memory, and only (\d+) MB is free under ulimit ` + option + `.*\n$`)
		freeMB := 0
		for _, line := range []string{
			train + "--hidden 7000,7000",
			train + "book.txt --arch transformer-decoder",
			train + "images.npz --arch cnn",
			train + "photos",
			"depth relu --depth 1 --width 2048 --rows 16384 -o out.svg",
			"apply softmax line.npy out.npy",
		} {
			stderr, status := runCapped(t, option, kibibytes, line)
			match := refusal.FindStringSubmatch(stderr)
			if written, _ := filepath.Glob("out.*"); status != exitFailure || match == nil || written != nil {
				t.Fatalf("ulimit %s; ogive %s: status %d, wrote %v: %.300s", option, line, status, written, stderr)
			}
			freeMB, _ = strconv.Atoi(match[1])
		}
		// Go's runtime needs 1.3 GB of addresses, and glibc must not take the rest.
		if freeMB < 350 {
			t.Errorf("ulimit %s %d leaves only %d MB", option, kibibytes, freeMB)
		}
		if option == "-d" { // which, unlike -v, leaves the same in every run: now about 55 MB, in which these only just fit
			kibibytes -= (freeMB - 55) * 1085
		}
		for _, line := range []string{train + "--hidden 800,800", "depth relu --depth 3 --width 100 --rows 5000"} {
			if stderr, status := runCapped(t, option, kibibytes, line); status != 0 {
				t.Errorf("ulimit %s %d; ogive %s: status %d: %.300s", option, kibibytes, line, status, stderr)
			}
		}
	}
}
