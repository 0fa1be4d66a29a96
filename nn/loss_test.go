package nn_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/fixtures"
	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

var losses = map[string]func(dx, x, targets []float32) float64{
	"cross_entropy": func(dx, x, targets []float32) float64 {
		classes := make([]int, len(targets))
		for i, class := range targets {
			classes[i] = int(class)
		}
		return nn.CrossEntropy(dx, x, classes)
	},
	"binary_cross_entropy": nn.BinaryCrossEntropy,
	"mean_squared_error":   nn.MeanSquaredError,
}

func TestLossesMatchAutograd(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	r := recorded(t, "losses")
	testkit.ForEachISA(t, func(t *testing.T) {
		for name, loss := range losses {
			for _, copies := range []int{1, 256} { // which leave the mean as it is, and fill many tiles
				x, targets := slices.Repeat(r[name+":x"], copies), slices.Repeat(r[name+":targets"], copies)
				alone, value := loss(nil, x, targets), loss(x, x, targets)
				for i := range x {
					x[i] *= float32(copies)
				}
				fixtures.Near(t, name, []float32{float32(alone), float32(value)}, slices.Repeat(r[name+":loss"], 2))
				fixtures.Near(t, name+"'s gradient", x, slices.Repeat(r[name+":dx"], copies))
			}
		}
	})
}

func TestLossesOfExtremeInputs(t *testing.T) {
	inf := float32(math.Inf(1))
	for _, test := range []struct {
		name           string
		x, targets, dx []float32
		want           float64
	}{
		{"cross_entropy", []float32{1e4, -1e4}, []float32{1}, []float32{1, -1}, 2e4},
		{"cross_entropy", []float32{-inf, 3, 3}, []float32{2}, []float32{0, 0.5, -0.5}, math.Ln2},
		{"binary_cross_entropy", []float32{-60}, []float32{0}, []float32{8.7565108e-27}, math.Exp(-60)},
		{"binary_cross_entropy", []float32{inf, -1e30}, []float32{1, 1}, []float32{0, -0.5}, 0.5e30},
		{"mean_squared_error", []float32{1e30}, []float32{0}, []float32{2e30}, 1e60},
	} {
		dx := unset(test.x)
		if got := losses[test.name](dx, test.x, test.targets); !(math.Abs(got/test.want-1) < 1e-6) {
			t.Errorf("%s of %v is %g, want %g", test.name, test.x, got, test.want)
		}
		fixtures.Near(t, fmt.Sprint(test.name, test.x), dx, test.dx)
	}
	dx := []float32{1, 2}
	if got := nn.CrossEntropy(dx, dx, []int{nn.IgnoreClass}); !math.IsNaN(got) || dx[0] != 0 || dx[1] != 0 {
		t.Errorf("with every row ignored, got %v and the gradient %v", got, dx)
	}
}

func TestNaNGivesALossOfNaN(t *testing.T) {
	nan := float32(math.NaN())
	testkit.ForEachISA(t, func(t *testing.T) {
		for _, c := range [][2]float32{{nan, 0}, {nan, 1}, {2, nan}} {
			dx := make([]float32, 1)
			if got := nn.BinaryCrossEntropy(dx, c[:1], c[1:]); !math.IsNaN(got) || !math.IsNaN(float64(dx[0])) {
				t.Errorf("the logit %v and the target %v give %v and the gradient %v", c[0], c[1], got, dx[0])
			}
		}
	})
}

func TestLossesRefuseWhatDoesNotFit(t *testing.T) {
	x := make([]float32, 6)
	for want, call := range map[string]func(){
		"6 logits do not make 4 rows": func() { nn.CrossEntropy(nil, x, make([]int, 4)) },
		"row 1 has class 3":           func() { nn.CrossEntropy(nil, x, []int{0, 3}) },
		"do not make 2 rows of 3":     func() { nn.CrossEntropy(x[:3], x, []int{0, 1}) },
		"target 0 is -1":              func() { nn.BinaryCrossEntropy(nil, x[:1], []float32{-1}) },
		"5 targets for 6":             func() { nn.MeanSquaredError(nil, x, x[:5]) },
	} {
		if got := fmt.Sprint(testkit.PanicOf(call)); !strings.HasPrefix(got, "ogive: ") || !strings.Contains(got, want) {
			t.Errorf("got the panic %q, want one with %q", got, want)
		}
	}
}
