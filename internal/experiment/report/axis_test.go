package report

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestEveryAxisHoldsItsValuesAndSaysWhereTheyAre(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		size := math.Pow(10, 24*rng.Float64()-12)
		values := []float64{size, size * (1 + math.Pow(10, 14*rng.Float64()-8)*float64(min(i%7, 1)))}
		a := Axis{Log: i%3 == 0}
		if !a.Log && i%2 == 0 {
			values[i%4/2] *= -1
		}
		if a = a.Fit(values); i%5 == 0 { // a count, as of epochs or steps
			values = []float64{1, math.Ceil(math.Pow(10, 7*rng.Float64()))}
			a = Axis{High: values[1], Whole: true}
		}
		for _, m := range []markedAxis{a.upward(), a.across(150), a.across(leastChartWidth)} {
			if len(m.Ticks) < 2 || m.at(values[0]) < 0 || m.at(values[1]) > 100+1e-9 {
				t.Fatalf("the axis of %v is %+v", values, m)
			}
			for _, tick := range m.Ticks {
				value, err := strconv.ParseFloat(strings.ReplaceAll(tick.Label, ",", ""), 64)
				if err != nil || math.Abs(m.at(value)-float64(tick.At)) > 0.01 || tick.At < -0.01 || tick.At > 100.01 {
					t.Fatalf("the axis of %v has the tick %+v: %+v", values, tick, m)
				}
			}
		}
	}
}
