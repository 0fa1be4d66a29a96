package health

import (
	"math"
	"testing"

	"github.com/ogive-go/ogive"
)

func TestUnits(t *testing.T) {
	pre := []float32{
		-9, -0.75, 1, 9,
		-9, 0.5, float32(math.NaN()), 9,
	}
	for spec, want := range map[string][2]float64{
		"relu":       {0.25, 0},
		"relu6":      {0.5, 0.25},
		"leaky_relu": {0, 0},
		"tanh":       {0, 0.5},
		"silu":       {0, 0.25},
		"elu":        {0, 0.25},
		"hardtanh":   {0.5, 0.5},

		"2*tanh(x/2)":  {0, 0.5},
		"relu(x)^3":    {0.25, 0},
		"x + sin(x)^2": {0, 0},
		"log(x)":       {0, 0},
	} {
		if dead, saturated := Units(ogive.MustParse(spec), pre, 4); [2]float64{dead, saturated} != want {
			t.Errorf("%s: %v dead and %v saturated, want %v", spec, dead, saturated, want)
		}
	}
}

func TestTheBottomOfADipIsNotATail(t *testing.T) {
	if _, saturated := Units(ogive.MustParse("gelu"), []float32{-0.7518}, 1); saturated != 0 {
		t.Errorf("%v saturated", saturated)
	}
}
