package main

import (
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive/internal/gen/formula"
	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

func TestCommittedCoefficientsKeepTheContract(t *testing.T) {
	for _, n := range formula.NestedApproximations() {
		s, c := newSearch(n, 300), n.Coefficients()
		if score := s.score(c, 1); score > 0.9 {
			t.Errorf("%s: the worst error is %v of the allowed one: run go run ./internal/gen/fit/tune", n.Name, score)
		}
		c[len(c)-1] *= 1 + 0x1p-16
		if score := s.score(c, 1); score <= 1 {
			t.Errorf("%s: a wrong coefficient still scores %v", n.Name, score)
		}
	}
}

func TestSearchFindsFloat32CoefficientsForTanh(t *testing.T) {
	if testing.Short() {
		t.Skip("the search takes a second")
	}
	n := *primitive.NestedTanh
	n.Steps = "xxxxxxS" // one step more than the kernels use, so that a few starts are enough
	s := newSearch(&n, 200)
	found := s.run(3)
	polished := s.polish(found.coefficients)
	if found.score > 1 || polished.score > found.score {
		t.Errorf("the score is %v, and %v after polishing", found.score, polished.score)
	}
	for _, c := range polished.coefficients {
		if float64(float32(c)) != c {
			t.Errorf("%x is not a float32", c)
		}
	}
}

func TestAPolynomialThatTurnsBackIsRejected(t *testing.T) {
	n := *primitive.NestedTanh
	n.Steps = "xx"
	s := newSearch(&n, 1)
	if !s.settles([]float64{1, 1000, 1}) || s.settles([]float64{-50, 1000, 1}) || s.settles([]float64{0, 1, 1}) {
		t.Error("only a polynomial that keeps rising, until the quotient is exactly 1, should settle")
	}
}

// The best line for 1/(1 + x) on [0, 1] has the slope −½, and is off by (3 − 2√2)/4.
func TestMinimaxFindsTheBestLine(t *testing.T) {
	var g goal
	for i := range 101 {
		x := float64(i) / 100
		g.x, g.y, g.tolerance = append(g.x, x), append(g.y, 1/(1+x)), append(g.tolerance, 1)
	}
	line := compile(ir.MulAdd(ir.Input(0), ir.Param(0), ir.Param(1)))
	c, least := minimax(line, g, []float64{3, 3}, []int{0, 1}, 200)
	if want := (3 - 2*math.Sqrt2) / 4; math.Abs(c[0]+0.5) > 1e-3 || math.Abs(least/want-1) > 0.01 {
		t.Errorf("got the line %v with the error %v, want the slope -0.5 and %v", c, least, want)
	}
}

func TestProgramRoundsEachStepAndDifferentiates(t *testing.T) {
	x, a, b := ir.Input(0), ir.Param(0), ir.Param(1)
	p := compile(ir.Div(ir.Sub(ir.MulAdd(x, a, b), 1), ir.Add(ir.Mul(b, b), x)))
	// (3a + b − 1)/(b² + 3)
	if got := p.ideal([]float64{2, 1}, []float64{3}); got[0] != 1.5 {
		t.Errorf("the value is %v, want 1.5", got)
	}
	if got := slices.Concat(p.gradient(2)...); !slices.Equal(got, []float64{0.75, -0.5}) {
		t.Errorf("the gradient is %v, want [0.75 -0.5]", got)
	}
	// In float32, 1 + 3·2⁻³⁰ rounds to 1.
	if got := p.rounded([]float64{0x1p-30, 1}, []float64{3}); got[0] != 0 {
		t.Errorf("the rounded value is %v, want 0", got)
	}
}
