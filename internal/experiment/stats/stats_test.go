package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestKnownIntervals(t *testing.T) {
	scores := []float64{1, 2, 3, 4, 5} // variance 2.5
	for _, c := range []struct {
		name   string
		got    *Interval
		margin float64 // with t from a printed table
	}{
		{"independent", Resampled(scores, 0, 0).Interval(1), 2.7764 * math.Sqrt(0.5)},
		{"overlapping", Resampled(scores, 0.25, 0).Interval(1), 2.7764 * math.Sqrt(0.45*2.5)},
		{"a family of five", Resampled(scores, 0.25, 0).Interval(5), 4.6041 * math.Sqrt(0.45*2.5)},
		{"equal scores", Resampled([]float64{3, 3, 3, 3, 3}, 0.25, 0.1).Interval(1), 2.7764 * math.Sqrt(0.45) * 0.1},
		{"one test set", FixedTest(scores, scores, 0).Interval(1), 2.3060},
		{"three independent pieces", Resampled(scores, 0, 0).Among(3).Interval(1), 4.3027 * math.Sqrt(0.5)},
		{"a forecast for ten splits", Resampled(scores, 0.25, 0).WithSplits(10).Interval(1), 2.2622 * math.Sqrt(0.35*2.5)},
		{"within two splits", WithinSplits([][]float64{scores, scores}, 0).Interval(1), 2.7764 * math.Sqrt(0.5)},
	} {
		if math.Abs(c.got.High-3-c.margin) > 1e-3 || math.Abs(3-c.got.Low-c.margin) > 1e-3 {
			t.Errorf("%s: got %v, want 3 ± %.4f", c.name, *c.got, c.margin)
		}
	}
	if Resampled(scores[:1], 0.25, 0).Interval(1) != nil || FixedTest(scores[:1], scores, 0).Interval(1) != nil {
		t.Error("one score gave an interval")
	}
}

// Each row of a table favours one of two activations at random, so over all tables neither is better.
// Intervals that treat the splits as independent must often find a difference, and the corrected ones must not.
func TestSharedRowsDoNotFoolTheIntervals(t *testing.T) {
	const tables, rows, splits = 500, 50, 10
	rng := rand.New(rand.NewPCG(1, 1))
	var plain, resampled, plainFixed, fixed float64
	count := func(share *float64, e Estimate) {
		if i := e.Interval(1); i.Low > 0 || i.High < 0 {
			*share += 1.0 / tables
		}
	}
	for range tables {
		favour, mean := make([]float64, rows), 0.0
		for i := range favour {
			favour[i] = rng.NormFloat64()
			mean += favour[i] / rows
		}
		scores, onAll := make([]float64, splits), make([]float64, splits)
		for s := range scores {
			for _, row := range rng.Perm(rows)[:rows/5] {
				scores[s] += favour[row] / (rows / 5)
			}
			onAll[s] = mean + 0.1*rng.NormFloat64()
		}
		count(&plain, Resampled(scores, 0, 0))
		count(&resampled, Resampled(scores, 0.25, 0))
		count(&plainFixed, Resampled(onAll, 0, 0))
		count(&fixed, FixedTest(onAll, favour, 0))
	}
	t.Logf("false findings: %.3f and %.3f; uncorrected, %.3f and %.3f", resampled, fixed, plain, plainFixed)
	const most = 1 - Level + 0.02 // two standard errors
	if resampled > most || fixed > most || plain < 0.15 || plainFixed < 0.15 {
		t.Fail()
	}
}
