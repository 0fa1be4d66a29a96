package testkit

import (
	"runtime/debug"
	"slices"
	"testing"
)

// SkipUnderRace skips the test if the race detector is on.
func SkipUnderRace(tb testing.TB, why string) {
	tb.Helper()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		tb.Skip("the race detector is on, and " + why)
	}
}
