package nn_test

import (
	"fmt"
	"math"
	"testing"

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

// exactNorm computes a new norm in float64, on lines whose elements are step apart.
func exactNorm(x, dy []float32, lines, lineStep, step int) (y, dx []float32) {
	y, dx = unset(x), unset(x)
	length := len(x) / lines
	for line := range lines {
		mean := func(term func(i int) float64) (sum float64) {
			for k := range length {
				sum += term(line*lineStep + k*step)
			}
			return sum / float64(length)
		}
		centre := mean(func(i int) float64 { return float64(x[i]) })
		deviation := math.Sqrt(1e-5 + mean(func(i int) float64 { return (float64(x[i]) - centre) * (float64(x[i]) - centre) }))
		standard := func(i int) float64 { return (float64(x[i]) - centre) / deviation }
		level := mean(func(i int) float64 { return float64(dy[i]) })
		along := mean(func(i int) float64 { return float64(dy[i]) * standard(i) })
		for k := range length {
			i := line*lineStep + k*step
			y[i], dx[i] = float32(standard(i)), float32((float64(dy[i])-level-along*standard(i))/deviation)
		}
	}
	return y, dx
}

func TestNormsAcrossTileEdges(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, size := range [][2]int{{5, 4}, {65, 257}, {600, 7}, {9, 2051}} {
			rows, width := size[0], size[1]
			x, dy := standardNormal(rows*width, 1), standardNormal(rows*width, 2)
			for i := range x {
				x[i] += 20 // which a variance from raw squares would not survive
			}
			weight, bias, weighted := standardNormal(width, 3), standardNormal(width, 4), unset(dy)
			for i := range dy {
				weighted[i] = dy[i] * weight[i%width]
			}
			check := func(layer nn.Layer, lines, lineStep, step int) {
				y, dx := unset(x), unset(x)
				copy(layer.Parameters()[0].Value, weight)
				copy(layer.Parameters()[1].Value, bias)
				layer.Train(y, x, nil)
				layer.Backward(dx, dy, x)
				wantY, wantDx := exactNorm(x, weighted, lines, lineStep, step)
				dweight, dbias := make([]float32, width), make([]float32, width)
				for i := range x {
					dweight[i%width] += dy[i] * wantY[i]
					dbias[i%width] += dy[i]
					wantY[i] = wantY[i]*weight[i%width] + bias[i%width]
				}
				label := fmt.Sprintf("%T on %v: ", layer, size)
				fixtures.Near(t, label+"y", y, wantY)
				fixtures.Near(t, label+"dx", dx, wantDx)
				fixtures.Near(t, label+"weight", layer.Parameters()[0].Grad, dweight)
				fixtures.Near(t, label+"bias", layer.Parameters()[1].Grad, dbias)
			}
			check(nn.NewLayerNorm(width), rows, width, 1)
			check(nn.NewBatchNorm(width), width, 1, width)
		}
	})
}
