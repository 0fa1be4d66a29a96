package depth

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ogive-go/ogive/nn"
)

func standardNormal(n int, rng *rand.Rand) []float32 {
	x := make([]float32, n)
	nn.LeCun(x, 1, n, rng)
	return x
}

// moments returns a variance of NaN unless all of x is finite.
func moments(x []float32) (mean, variance float64) {
	// Subtracting one of the values first keeps a small variance accurate when the mean is large.
	origin, n := float64(x[0]), float64(len(x))
	var sum, squares float64
	for _, v := range x {
		d := float64(v) - origin
		sum += d
		squares += d * d
	}
	return origin + sum/n, max(squares/n-(sum/n)*(sum/n), 0)
}

// medianVariance returns the median of the variances of the rows of x.
func medianVariance(x []float32, width int) float64 {
	var variances []float64
	for row := range slices.Chunk(x, width) {
		_, variance := moments(row)
		variances = append(variances, variance)
	}
	slices.Sort(variances)
	return variances[len(variances)/2]
}

// rescale scales x to a root mean square of 1, and returns the old root mean
// square. If x is not finite, it clears x and returns +Inf.
func rescale(x []float32) float64 {
	mean, variance := moments(x)
	size := math.Sqrt(variance + mean*mean)
	switch {
	case math.IsNaN(size):
		clear(x)
		return math.Inf(1)
	case size > 0:
		scale := 1 / size
		for i, v := range x {
			x[i] = float32(float64(v) * scale)
		}
	}
	return size
}

// sameSign computes [Layer.SameSign] from a weight gradient that has one row for each unit.
func sameSign(gradient []float32, width int) float64 {
	var sum, units float64
	for row := range slices.Chunk(gradient, width) {
		var positive, negative int
		for _, g := range row {
			positive += count(g > 0)
			negative += count(g < 0)
		}
		if positive+negative > 0 {
			sum += float64(max(positive, negative)) / float64(positive+negative)
			units++
		}
	}
	return sum / units
}

// count compiles without a branch, which random signs would often mispredict.
func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
