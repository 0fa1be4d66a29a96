package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/ogive-go/ogive/bench/internal/report"
)

func TestChoose(t *testing.T) {
	for _, test := range []struct {
		names, functions []string
		want             string
	}{
		{[]string{"backward"}, nil, "backward:6 "},
		{[]string{"forward", "backward"}, []string{"tanh", "softmax"}, "forward:2 "},
		{nil, []string{"swiglu"}, "swiglu:3 "},
		{[]string{"-f"}, nil, `no suite "-f": -h lists them, and flags come first`},
		{[]string{"backward"}, []string{"gelu", "tanh"}, `the chosen suites have no function "tanh"`},
	} {
		chosen, err := choose(suites(), test.names, test.functions)
		got := ""
		if err != nil {
			got = err.Error()
		}
		for _, s := range chosen {
			got += fmt.Sprintf("%s:%d ", s.Name, len(s.Cases))
		}
		if got != test.want {
			t.Errorf("choose(%v, %v) gave %q, want %q", test.names, test.functions, got, test.want)
		}
	}
}

func TestChartIsCheckedBeforeTheRun(t *testing.T) {
	for _, test := range []struct {
		name, suite string
		ok          bool
	}{
		{"speed.svg", "forward", true},
		{"speed.PNG", "train", true},
		{"speed.pdf", "forward", false},
		{"absent/speed.svg", "forward", false},
		{"speed.svg", "copy", false},
	} {
		chosen, err := choose(suites(), []string{test.suite}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := report.CheckChart(filepath.Join(t.TempDir(), test.name), chosen); (err == nil) != test.ok {
			t.Errorf("%s of %s gave %v", test.name, test.suite, err)
		}
	}
}

// Sweeps tell cases apart by their labels.
func TestLabelsDifferWithinASuite(t *testing.T) {
	for _, s := range suites() {
		seen := map[string]bool{}
		for _, c := range s.Cases {
			if seen[c.Label] {
				t.Errorf("%s has %q twice", s.Name, c.Label)
			}
			seen[c.Label] = true
		}
	}
}
