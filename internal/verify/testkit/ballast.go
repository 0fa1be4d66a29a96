package testkit

import (
	"runtime"
	"testing"
)

// RunWithBallast runs a package's tests with a heap that seems large. Tests that
// keep little and drop much would otherwise spend their time in the collector.
func RunWithBallast(m *testing.M) {
	ballast := make([]byte, 48<<20)
	m.Run()
	runtime.KeepAlive(ballast)
}
