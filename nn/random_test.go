package nn_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/nn"
)

func momentsOf(values []float32) (mean, variance float64) {
	for _, v := range values {
		mean += float64(v) / float64(len(values))
	}
	for _, v := range values {
		variance += (float64(v) - mean) * (float64(v) - mean) / float64(len(values))
	}
	return mean, variance
}

func TestInitialisersHaveTheirVariance(t *testing.T) {
	const in, out = 301, 101
	for name, test := range map[string]struct {
		init              nn.Init
		variance, largest float64 // the largest weight is in standard deviations, and approximate
	}{
		"LeCun": {nn.LeCun, 1. / in, 4.3}, "Glorot": {nn.Glorot, 2. / (in + out), 4.3}, "He": {nn.He, 2. / in, 4.3},
		"Normal": {nn.Normal(3), 9. / in, 4.3}, "Uniform": {nn.Uniform, 1. / (3 * in), math.Sqrt(3)},
	} {
		weight := unset(make([]float32, in*out))
		test.init(weight, in, out, seeded(1))
		mean, variance := momentsOf(weight)
		deviation := math.Sqrt(test.variance)
		largest := float64(slices.Max(weight)) / deviation
		if ok := math.Abs(mean) < 0.03*deviation && math.Abs(variance/test.variance-1) < 0.03 && math.Abs(largest/test.largest-1) < 0.2; !ok {
			t.Errorf("%s: mean %g, variance %g (want %g), largest %g deviations", name, mean, variance, test.variance, largest)
		}
		slices.Sort(weight)
		if distinct := len(slices.Compact(weight)); distinct < in*out*99/100 {
			t.Errorf("%s: only %d distinct weights", name, distinct)
		}
	}
}

func TestDropoutDropsIndependently(t *testing.T) {
	const n = 64 * 1000
	for _, p := range []float64{0, 0.001, 0.1, 0.5, 0.97, 1} {
		y := slices.Repeat([]float32{1}, n)
		nn.NewDropout(p).Train(y, y, seeded(2))
		// A lag of 0 counts single drops, and the others pairs.
		for _, lag := range []int{0, 1, 8, 64, 8192} {
			count, trials, rate := 0.0, float64(n-lag), p*p
			if lag == 0 {
				rate = p
			}
			for i := range n - lag {
				if y[i] == 0 && y[i+lag] == 0 {
					count++
				}
			}
			if math.Abs(count-trials*rate) > 6*math.Sqrt(trials*rate*(1-rate)) {
				t.Errorf("p = %v, lag %d: %v drops, want about %.0f", p, lag, count, trials*rate)
			}
		}
	}
}

func TestAlphaDropoutKeepsMeanAndVariance(t *testing.T) {
	y := make([]float32, 50000)
	nn.LeCun(y, 1, 1, seeded(1))
	nn.NewAlphaDropout(0.2).Train(y, y, seeded(2))
	if mean, variance := momentsOf(y); math.Abs(mean) > 0.02 || math.Abs(variance-1) > 0.03 {
		t.Errorf("mean %g, variance %g", mean, variance)
	}
	nn.NewAlphaDropout(1).Train(y, y, seeded(2))
	if slices.Min(y) != 0 || slices.Max(y) != 0 {
		t.Error("p = 1 should give zeros, as in PyTorch")
	}
}

func TestRReLUDrawsUniformSlopes(t *testing.T) {
	x := slices.Repeat([]float32{-2, 0, 4}, 7001)
	layer, y, dx := nn.NewRReLU(0.1, 0.4), unset(x), slices.Repeat([]float32{1}, len(x))
	layer.Train(y, x, seeded(1))
	layer.Backward(dx, dx, x)
	var slopes []float32
	for i, slope := range dx {
		if y[i] != slope*x[i] || (x[i] > 0) != (slope == 1) {
			t.Fatalf("x = %v gave %v with the slope %v", x[i], y[i], slope)
		}
		if x[i] <= 0 {
			slopes = append(slopes, slope)
		}
	}
	mean, variance := momentsOf(slopes)
	if slices.Min(slopes) < 0.1 || slices.Max(slopes) > 0.4 || math.Abs(mean-0.25) > 0.003 || math.Abs(variance/0.0075-1) > 0.03 {
		t.Errorf("slopes from %v to %v, mean %g, variance %g", slices.Min(slopes), slices.Max(slopes), mean, variance)
	}
}
