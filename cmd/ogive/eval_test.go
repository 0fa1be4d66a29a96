package main

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// Any arguments end in a table, or in one plain line on stderr.
func FuzzEvalArguments(f *testing.F) {
	for _, line := range []string{
		"gelu -2 -1 0 1e-45 -inf -nan",
		"relu,hardtanh(0,1),jax:gelu --range -4:4:21 --json",
		"--dtype float16 threshold(1,1e9) --csv -- -65504 0x1p-24",
		"swish(1e300) --dtype=float64 --range=-1e308:1e308:3",
		"gelu 1,5 --dtype int8",
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		var stdout, stderr string
		var status int
		// The largest table has a million rows.
		testkit.Bounded(t, 1<<30, func() { stdout, stderr, status = execute(t.Context(), "eval "+line) })
		if status == 0 {
			if stdout == "" || stderr != "" || stdout[0] == '{' && !json.Valid([]byte(stdout)) {
				t.Errorf("succeeded with %.200q and %q", stdout, stderr)
			}
			return
		}
		message := strings.TrimSuffix(stderr, "\n")
		if stdout != "" || !strings.HasPrefix(message, "ogive: ") || strings.ContainsFunc(message, unicode.IsControl) {
			t.Errorf("failed with %.200q and %q", stdout, stderr)
		}
	})
}
