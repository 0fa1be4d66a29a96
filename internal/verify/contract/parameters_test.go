package contract

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// extremeParameter returns a number of any size that the format has, and often one near the ends of a range.
func extremeParameter(rng *rand.Rand, format oracle.Format) float64 {
	_, top := math.Frexp(format.Max())
	exponent := rng.IntN(2*top+int(format)) - top - int(format) + 1
	switch rng.IntN(4) {
	case 0:
		exponent = rng.IntN(8) - 4
	case 1:
		exponent = []int{-top, -top * 47 / 100, -60, 60, top * 47 / 100, top - 2}[rng.IntN(6)] + rng.IntN(5) - 2
	}
	return format.Round(math.Ldexp((0.5+rng.Float64()/2)*float64(1-2*rng.IntN(2)), exponent))
}

func TestExtremeParametersAreRightOrRefused(t *testing.T) {
	byType{float32: testExtremeParameters[float32], float64: testExtremeParameters[float64]}.run(t)
}

func testExtremeParameters[T wideFloat](t *testing.T) {
	rng, format := newRand(), formatOf[T]()
	for _, a := range engine.Catalogue() {
		if len(a.Params) == 0 {
			continue
		}
		mustBeAccepted := [2]float64{1e-18, 1e18}
		cases := [][2]float64{{1e30, 1e30}, {-1e-30, 1}, mustBeAccepted, {-1e-18, -1e-18}, {1e18, -1e18}, {-1e-150, 1e150}, {1e150, 1e150}}
		for range *samples * sized(24, 2) {
			cases = append(cases, [2]float64{extremeParameter(rng, format), extremeParameter(rng, format)})
		}
		for _, p := range cases {
			var k engine.Kernels
			refusal := testkit.PanicOf(func() { k = engine.MustBind[T](a, p[0], p[1]) })
			switch message := fmt.Sprint(refusal); {
			case strings.HasPrefix(message, "ogive: "+a.Name) && p != mustBeAccepted:
			case refusal != nil:
				t.Errorf("%s%v: %s", a.Name, p, message)
			default:
				if err := judgeKernels[T](rng, k, a.Name, p[:len(a.Params)]); err != nil {
					t.Errorf("%s%v: %v", a.Name, p[:len(a.Params)], err)
				}
			}
		}
	}
}

func judgeKernels[T wideFloat](rng *rand.Rand, k engine.Kernels, name string, params []float64) error {
	for _, d := range oracle.Directions {
		curve, err := oracle.New(formatOf[T](), d, name, params...)
		if err != nil {
			return err
		}
		edges := curve.EdgeCases()
		inputs := append(curve.Sample(rng, 120), 0, inf, -inf, nan)
		for range 120 {
			inputs = append(inputs, edges[rng.IntN(len(edges))])
		}
		x, got := rounded[T](inputs), make([]T, len(inputs))
		var expectations []oracle.Expectation
		for _, v := range x {
			expectations = append(expectations, curve.At(float64(v)))
		}
		for _, level := range isa.Available() {
			restore := isa.Use(level)
			if d == oracle.Value {
				engine.Forward(k, got, x)
			} else {
				engine.Backward(k, got, slices.Repeat([]T{1}, len(x)), x)
			}
			restore()
			for i, y := range got {
				if _, err := expectations[i].Judge(float64(y)); err != nil {
					return fmt.Errorf("on %v, %w", level, err)
				}
			}
		}
	}
	return nil
}
