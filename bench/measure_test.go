package main

import (
	"math"
	"slices"
	"testing"
)

func TestFastestWayIsNetOfOverhead(t *testing.T) {
	got := fastestWays([]*score{
		{entry{way: "light"}, "peer", 100, 10},
		{entry{way: "heavy"}, "peer", 120, 60},
		{entry{way: "slow"}, "peer", 500, 10},
		{entry{}, "ogive", 50, 0},
	}, 10)
	if got["peer"] != (result{"heavy", 6}) || got["ogive"] != (result{"", 5}) {
		t.Errorf("got %v, want heavy at 6 and ogive at 5", got)
	}
}

func TestCheckRejectsWrongOutput(t *testing.T) {
	outputOf := func(function string) tensor {
		w := forward[float32](function, inL2).build(inL2)
		w.run()
		return w.Output
	}
	gelu := outputOf("gelu")
	want := slices.Clone(gelu.bytes)
	if err := gelu.agrees(want); err != nil {
		t.Errorf("equal outputs: %v", err)
	}
	if outputOf("gelu_tanh").agrees(want) == nil {
		t.Error("gelu_tanh passed for gelu")
	}
	view[float32](gelu.bytes)[elements(inL2)-1] = float32(math.NaN())
	if gelu.agrees(want) == nil {
		t.Error("a NaN in the last element passed")
	}
}

func TestSweepsKeepEachContendersBest(t *testing.T) {
	timed := func(label string, ours, theirs float64) row {
		return row{benchCase: benchCase{label: label}, results: map[string]result{"ours": {cost: ours}, "theirs": {cost: theirs}}}
	}
	rows := keepBest(keepBest(keepBest(nil, timed("a", 1, 4)), timed("b", 9, 9)), timed("a", 2, 3))
	if len(rows) != 2 || rows[0].results["ours"].cost != 1 || rows[0].results["theirs"].cost != 3 {
		t.Errorf("got %+v", rows)
	}
}

// Sweeps tell cases apart by their labels.
func TestLabelsDifferWithinASuite(t *testing.T) {
	for _, s := range suites() {
		seen := map[string]bool{}
		for _, c := range s.cases {
			if seen[c.label] {
				t.Errorf("%s has %q twice", s.name, c.label)
			}
			seen[c.label] = true
		}
	}
}
