package headroom

import (
	"regexp"
	"runtime"
	"runtime/debug"
	"testing"
)

// The tests of the command try the limits that the system sets.
func TestLiveMemoryCountsAndGarbageDoesNot(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(100e6))
	live := make([]byte, 60e6)
	want := regexp.MustCompile(`^the job needs about 50 MB of memory, and only [23]\d MB is free under GOMEMLIMIT$`)
	if err := Check("the job", 50e6); err == nil || !want.MatchString(err.Error()) {
		t.Errorf("with 60 of 100 MB in use, got %v", err)
	}
	runtime.KeepAlive(live)
	if err := Check("the job", 50e6); err != nil {
		t.Errorf("with that as garbage, got %v", err)
	}
}

func TestNoMachineHasAnExabyte(t *testing.T) {
	if err := Check("the job", 1e18); err == nil || Free() < 10e6 {
		t.Errorf("got %v, with %s free", err, Format(Free()))
	}
}

func TestFormat(t *testing.T) {
	for bytes, want := range map[float64]string{120.4e6: "120 MB", 999.6e6: "1 GB", 1.254e9: "1.25 GB", 4321e9: "4321 GB"} {
		if got := Format(bytes); got != want {
			t.Errorf("%g bytes: got %s, want %s", bytes, got, want)
		}
	}
}
