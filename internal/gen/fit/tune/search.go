package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// A search finds the coefficients of one approximation.
type search struct {
	*primitive.Nested
	polynomial, quotient *program

	// The range is cut into short intervals. The smooth fit looks at the centre of
	// each, and the rounded evaluation at many float32 inputs within it.
	centres   goal
	intervals []goal
}

const intervalCount = 120

func newSearch(n *primitive.Nested, inputsPerInterval int) *search {
	coefficients := make([]ir.Expr, len(n.Steps)+1)
	for i := range coefficients {
		coefficients[i] = ir.Param(i)
	}
	z := n.Polynomial(ir.Input(0), coefficients)
	s := &search{Nested: n, polynomial: compile(z), quotient: compile(n.Quotient(ir.Input(0), z))}
	random := rand.New(rand.NewPCG(1, 1))
	// The allowed error is least near 0, so the intervals are shortest there.
	edge := func(i int) float64 { return n.FitEnd * math.Pow(float64(i)/intervalCount, 1.5) }
	for i := range intervalCount {
		// The exact function is slow. Five values of it give the rest to better than 2⁻³⁰.
		lo, width := edge(i), edge(i+1)-edge(i)
		var xs, ys [5]float64
		for k := range xs {
			xs[k] = lo + width*float64(k)/4
			ys[k] = n.Exact(exact.Of(xs[k])).Float()
		}
		add := func(g *goal, x float64) {
			y := interpolate(xs[:], ys[:], x)
			g.x, g.y, g.tolerance = append(g.x, x), append(g.y, y), append(g.tolerance, n.Allowed(x, y))
		}
		var interval goal
		for range inputsPerInterval {
			add(&interval, float64(float32(lo+width*random.Float64())))
		}
		add(&s.centres, xs[2])
		s.intervals = append(s.intervals, interval)
	}
	return s
}

// A candidate is a set of float32 coefficients, with its score.
type candidate struct {
	coefficients []float64
	score        float64
}

// score returns the worst error of the rounded evaluation as a share of the allowed
// error, or +Inf if the approximation does not settle at its limit. It may stop early
// once the result exceeds giveUp.
func (s *search) score(c []float64, giveUp float64) (share float64) {
	if !s.settles(c) {
		return math.Inf(1)
	}
	for i := 0; i < len(s.intervals) && share <= giveUp; i++ {
		g := s.intervals[i]
		share = max(share, worst(g.errors(s.quotient.rounded(c, g.x))))
	}
	return share
}

// settles reports whether the polynomial keeps rising beyond the fit, until the quotient is its limit.
func (s *search) settles(c []float64) bool {
	beyond := floats.LogSpan(make([]float64, 400), s.FitEnd, s.MaxArg)
	return slices.IsSorted(s.polynomial.ideal(c, beyond)) && s.quotient.rounded(c, []float64{s.MaxArg})[0] == s.Limit
}

// run tries a number of random starts, and returns the best candidate.
func (s *search) run(starts int) candidate {
	random, g := rand.New(rand.NewPCG(2, 2)), polynomialGoal(s.Nested)
	best := candidate{score: math.Inf(1)}
	for range starts {
		if found := s.from(guess(s.Steps, g, random), best.score); found.score < best.score {
			best = found
		}
	}
	return best
}

// from fits the coefficients from one start. It gives up on those that cannot score below rival.
func (s *search) from(c []float64, rival float64) candidate {
	free := make([]int, len(c))
	for i := range free {
		free[i] = i
	}
	// Most starts lead nowhere, and a short fit shows which.
	for _, round := range []struct {
		iterations int
		hopeless   float64 // times the rival's score
	}{{60, 20}, {400, 2}} {
		var share float64
		if c, share = minimax(s.quotient, s.centres, c, free, round.iterations); share > round.hopeless*min(rival, 1) {
			return candidate{c, math.Inf(1)}
		}
	}
	// Each coefficient in turn is rounded, the one whose rounding matters most first,
	// and the others are fitted again to make up for it.
	g := s.lessRounding(c)
	c, _ = minimax(s.quotient, g, c, free, 300)
	g = s.lessRounding(c)
	for len(free) > 0 {
		s.quotient.ideal(c, g.x)
		gradient := s.quotient.gradient(len(c))
		effect := func(i int) float64 {
			return primitive.ULP32(c[i]) * worst(floats.DivTo(make([]float64, len(g.x)), gradient[i], g.tolerance))
		}
		next := slices.MaxFunc(free, func(i, j int) int { return cmp.Compare(effect(i), effect(j)) })
		free = slices.DeleteFunc(free, func(i int) bool { return i == next })
		c[next] = float64(float32(c[next]))
		c, _ = minimax(s.quotient, g, c, free, 24)
	}
	return candidate{c, s.score(c, rival)}
}

// lessRounding returns the goal for the smooth fit: the allowed error, less the rounding
// error that the evaluation really makes in each interval with coefficients near c.
func (s *search) lessRounding(c []float64) goal {
	c = slices.Clone(c)
	for i := range c {
		c[i] = float64(float32(c[i]))
	}
	g := goal{s.centres.x, s.centres.y, make([]float64, len(s.intervals))}
	for i, interval := range s.intervals {
		ideal := goal{interval.x, slices.Clone(s.quotient.ideal(c, interval.x)), interval.tolerance}
		// Aiming below the bound evens out the total error, and leaves a margin for the inputs not sampled.
		const aim = 0.9
		room := max(aim-worst(ideal.errors(s.quotient.rounded(c, interval.x))), 0.03)
		g.tolerance[i] = room * slices.Min(interval.tolerance)
	}
	return g
}

// polish moves one coefficient at a time to a neighbouring float32, for as long as that lowers the score.
func (s *search) polish(c []float64) candidate {
	best := candidate{c, s.score(c, math.Inf(1))}
	for improved := true; improved; {
		improved = false
		for i := range 2 * len(c) {
			next := slices.Clone(best.coefficients)
			next[i/2] = float64(math.Nextafter32(float32(next[i/2]), float32(math.Inf(i%2*2-1))))
			if score := s.score(next, best.score); score < best.score {
				best, improved = candidate{next, score}, true
			}
		}
	}
	return best
}
