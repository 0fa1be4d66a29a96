package testkit

import (
	"runtime"
	"testing"
)

// RunWithBallast runs a package's tests while a large allocation is kept alive, so that the
// garbage collector runs less often. That speeds up tests that make many short-lived allocations.
func RunWithBallast(m *testing.M) {
	ballast := make([]byte, 48<<20)
	m.Run()
	runtime.KeepAlive(ballast)
}
