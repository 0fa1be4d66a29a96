package testkit

import (
	"os"
	"testing"
)

// Thorough reports whether the largest cases are to run: with OGIVE_THOROUGH=1, as in CI, and never with -short.
// Without them, go test ./... stays under two minutes from a cold cache.
func Thorough() bool { return os.Getenv("OGIVE_THOROUGH") == "1" && !testing.Short() }

// SkipUnlessThorough skips a test that takes seconds.
func SkipUnlessThorough(tb testing.TB, why string) {
	tb.Helper()
	if !Thorough() {
		tb.Skip(why + ": set OGIVE_THOROUGH=1")
	}
}
