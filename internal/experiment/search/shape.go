package search

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
)

// curveReach is the size of the inputs over which a finalist is drawn.
const curveReach = 4

// A curveKind is a function or its derivative.
type curveKind struct {
	title   string
	of      func(ogive.Func, []float64) []float64
	jumpsAt properties.Smoothness // it jumps at a break that is no smoother than this
}

var curveKinds = []curveKind{{"Value", properties.Values, properties.Discontinuous}, {"Derivative", properties.Derivatives, properties.C0}}

// curve returns many points of a spec. y is NaN where it jumps, and where it is not a finite float32.
func (k curveKind) curve(spec string) (x, y []float64) {
	const gaps = 320
	f := ogive.MustParse(spec)
	x = floats.Span(make([]float64, gaps+1), -curveReach, curveReach)
	y = k.of(f, x)
	for i := range y {
		if math.Abs(y[i]) > math.MaxFloat32 {
			y[i] = math.NaN()
		}
	}
	for _, b := range properties.Describe(f).Breaks {
		if b.Smoothness <= k.jumpsAt && math.Abs(b.X) <= curveReach {
			y[floats.NearestIdx(x, b.X)] = math.NaN()
		}
	}
	return x, y
}

// rescales returns the catalogue function that f only mirrors, multiplies or adds a constant to, as in "2*relu(x) + 1". It returns "" if there is none.
func rescales(f ogive.Func) string {
	const points, reach, precision = 100, 11.3, 1e-9
	x := floats.Span(make([]float64, points), -reach, reach)
	y := properties.Values(f, x)
	for _, input := range []string{"x", "-x"} {
		for _, g := range properties.Catalogue() {
			values := properties.Values(g, x)
			offset, factor := stat.LinearRegression(values, y, nil, false)
			floats.Scale(factor, values)
			floats.AddConst(offset, values)
			if len(f.Learned()) > 0 || !floats.EqualApprox(values, y, precision) {
				continue
			}
			text := fmt.Sprintf("%s*%s(%s)", console.Number(factor, 3), g.Name(), input)
			switch size := console.Number(math.Abs(offset), 3); {
			case offset > precision:
				text += " + " + size
			case offset < -precision:
				text += " - " + size
			}
			return strings.TrimPrefix(text, "1*")
		}
		floats.Scale(-1, x)
	}
	return ""
}
