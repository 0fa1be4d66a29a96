package nn_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

// standardNormal returns n values.
func standardNormal(n int, seed uint64) []float32 {
	x := make([]float32, n)
	nn.LeCun(x, 1, 1, seeded(seed))
	return x
}

// A normCase is a kind of norm on rows of some width.
type normCase struct {
	layer        nn.Layer
	epsilon      float64
	columns, rms bool
}

func normCases(width int, epsilon float64) []normCase {
	return []normCase{
		{layer: nn.NewLayerNorm(width).WithEpsilon(epsilon), epsilon: epsilon},
		{layer: nn.NewSequential(nn.NewLayerNorm(width).WithEpsilon(epsilon).WithoutBias()), epsilon: epsilon},
		{layer: nn.NewRMSNorm(width).WithEpsilon(epsilon), epsilon: epsilon, rms: true},
		{layer: nn.NewBatchNorm(width).WithEpsilon(epsilon), epsilon: epsilon, columns: true},
		{layer: nn.NewBatchNorm2d(width).WithEpsilon(epsilon), epsilon: epsilon, columns: true},
	}
}

// exact returns, from float64 arithmetic, the normalised x and its gradient for dy.
func (c normCase) exact(x, dy []float32, width int) (y, dx []float32) {
	lines, lineStep, step := len(x)/width, width, 1
	if c.columns {
		lines, lineStep, step = width, 1, width
	}
	y, dx = unset(x), unset(x)
	length := len(x) / lines
	for line := range lines {
		average := func(term func(i int) float64) (sum float64) {
			for k := range length {
				sum += term(line*lineStep + k*step)
			}
			return sum / float64(length)
		}
		mean, meanDy := average(func(i int) float64 { return float64(x[i]) }), average(func(i int) float64 { return float64(dy[i]) })
		if c.rms {
			mean, meanDy = 0, 0
		}
		rstd := 1 / math.Sqrt(c.epsilon+average(func(i int) float64 { return (float64(x[i]) - mean) * (float64(x[i]) - mean) }))
		normalized := func(i int) float64 { return (float64(x[i]) - mean) * rstd }
		meanDot := average(func(i int) float64 { return float64(dy[i]) * normalized(i) })
		for k := range length {
			i := line*lineStep + k*step
			y[i], dx[i] = float32(normalized(i)), float32((float64(dy[i])-meanDy-meanDot*normalized(i))*rstd)
		}
	}
	return y, dx
}

// check compares a step of training with the exact one.
func (c normCase) check(t *testing.T, label string, x []float32) {
	t.Helper()
	width, _ := c.layer.Dims()
	parameters := c.layer.Parameters()
	weight, bias := parameters[0].Value, make([]float32, width)
	copy(weight, standardNormal(width, 3))
	if len(parameters) > 1 {
		bias = parameters[1].Value
		copy(bias, standardNormal(width, 4))
	}
	dy, weighted := standardNormal(len(x), 2), unset(x)
	for i := range dy {
		weighted[i] = dy[i] * weight[i%width]
	}
	y, dx := unset(x), slices.Clone(dy)
	c.layer.Train(y, x, nil)
	c.layer.Backward(dx, dx, x)

	wantY, wantDx := c.exact(x, weighted, width)
	sums := [2][]float64{make([]float64, width), make([]float64, width)}
	for i := range x {
		sums[0][i%width] += float64(dy[i]) * float64(wantY[i])
		sums[1][i%width] += float64(dy[i])
		wantY[i] = wantY[i]*weight[i%width] + bias[i%width]
	}
	label = fmt.Sprintf("%T on %s: ", c.layer, label)
	fixtures.Near(t, label+"y", y, wantY)
	fixtures.Near(t, label+"dx", dx, wantDx)
	for i, p := range parameters {
		want := make([]float32, width)
		ogive.Convert(want, sums[i])
		fixtures.Near(t, label+p.Name, p.Grad, want)
	}
}

func spread(n int, mean, deviation float32) []float32 {
	x := standardNormal(n, 1)
	for i := range x {
		x[i] = mean + deviation*x[i]
	}
	return x
}

func TestNormsAcrossTileEdges(t *testing.T) {
	sizes := [][2]int{{5, 4}, {65, 257}, {600, 7}, {9, 2051}, {32, 64}, {4099, 16}, {35, 1100}}
	if testing.Short() {
		sizes = sizes[:5]
	}
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, size := range sizes {
			for _, c := range normCases(size[1], 1e-5) {
				c.check(t, fmt.Sprint(size), spread(size[0]*size[1], 1.9, 1))
			}
		}
	})
}

func TestNormsOfAnyMeanAndVariance(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, size := range [][2]int{{9, 300}, {300, 9}} {
			for _, input := range []struct{ mean, deviation, epsilon float32 }{
				{20, 1, 1e-5}, {1e6, 0.1, 1e-5}, {1.7e9, 40, 1e-12}, {0, 1e-6, 1e-12}, {1e-9, 1e-12, 1e-19},
				{0, 1e19, 1e-5}, {1e19, 1e13, 1e-5}, {-1e30, 1e25, 1e-5}, {0, 1e36, 1e-5},
			} {
				for _, c := range normCases(size[1], float64(input.epsilon)) {
					c.check(t, fmt.Sprint(size, input), spread(size[0]*size[1], input.mean, input.deviation))
				}
			}
		}
	})
}

func TestNormsOfAConstantAreExactlyZero(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, size := range [][2]int{{3, 768}, {767, 3}} {
			for _, value := range []float32{0, 1e-40, 0.003, 0.1, 12345.678, 1.7e9, -1e19, 1e30, math.MaxFloat32} {
				for _, c := range slices.Concat(normCases(size[1], 1e-5), normCases(size[1], 1e-20)) {
					x := slices.Repeat([]float32{value}, size[0]*size[1])
					if c.layer.Train(x, x, nil); !c.rms && (slices.Min(x) != 0 || slices.Max(x) != 0) {
						t.Errorf("%T on %v copies of %g, with epsilon %g, gives %g", c.layer, size, value, c.epsilon, x[0])
					}
				}
			}
		}
	})
}

func TestLayerNormKeepsRowsApart(t *testing.T) {
	const width = 50
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	rows := [][]float32{spread(width, 0, 1), spread(width, nan, 1), spread(width, 1e4, 1), spread(width, inf, 1), spread(width, 0, 1e30)}
	testkit.ForEachISA(t, func(t *testing.T) {
		layer := nn.NewLayerNorm(width)
		together := inferred(layer, slices.Concat(rows...))
		for i, row := range rows {
			got := together[i*width:][:width]
			if finite := i%2 == 0; finite && !slices.Equal(got, inferred(layer, row)) || !finite && !math.IsNaN(float64(got[0])) {
				t.Errorf("row %d gives %v", i, got[:3])
			}
		}
	})
}

func TestBatchNormInfersWithAVarianceBeyondFloat32(t *testing.T) {
	layer, x := nn.NewBatchNorm(1).WithMomentum(1), []float32{-1e25, 0, 1e25}
	layer.Train(unset(x), x, nil)
	fixtures.Near(t, "huge", inferred(layer, x), []float32{-1, 0, 1})
	x = []float32{-10, 0, 10}
	layer.Train(unset(x), x, nil)
	fixtures.Near(t, "after an ordinary batch", inferred(layer, x), []float32{-1, 0, 1})
}
