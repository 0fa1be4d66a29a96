// Package testkit holds helpers that the tests of several packages share.
package testkit

import (
	"testing"

	"github.com/ogive-go/ogive/internal/engine/isa"
)

// ForEachISA runs test as a subtest on each instruction set that the CPU has.
// The choice is global, so neither test nor its caller may be parallel.
func ForEachISA(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, level := range isa.Available() {
		t.Run(level.String(), func(t *testing.T) {
			t.Cleanup(isa.Use(level))
			test(t)
		})
	}
}
