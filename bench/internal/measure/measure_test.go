package measure

import "testing"

func TestFastestWayIsNetOfOverhead(t *testing.T) {
	got := fastestWays([]*score{
		{Way{Name: "light"}, "peer", 100, 10},
		{Way{Name: "heavy"}, "peer", 120, 60},
		{Way{Name: "slow"}, "peer", 500, 10},
		{Way{}, "ogive", 50, 0},
	}, 10)
	if got["peer"] != (Result{"heavy", 6, 6}) || got["ogive"] != (Result{"", 5, 0}) {
		t.Errorf("got %v, want heavy at 6 and ogive at 5", got)
	}
}

func TestSweepsKeepEachContendersBest(t *testing.T) {
	timed := func(label string, ours, theirs float64) Row {
		return Row{Case: Case{Label: label}, Results: map[string]Result{"ours": {Cost: ours}, "theirs": {Cost: theirs}}}
	}
	rows := KeepBest(KeepBest(KeepBest(nil, timed("a", 1, 4)), timed("b", 9, 9)), timed("a", 2, 3))
	if len(rows) != 2 || rows[0].Results["ours"].Cost != 1 || rows[0].Results["theirs"].Cost != 3 {
		t.Errorf("got %+v", rows)
	}
}

func TestANoisyOverheadDoesNotFlatterAPeer(t *testing.T) {
	quiet, noisy := Result{Way: "mul", Cost: 8, Overhead: 2}, Result{Way: "mul", Cost: 1, Overhead: 10}
	if got := better(quiet, noisy); got != quiet {
		t.Errorf("got %v, want %v", got, quiet)
	}
}
