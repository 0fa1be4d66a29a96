package space

import (
	"cmp"
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A Candidate is a formula that is worth training.
type Candidate struct {
	Formula    Formula
	Spec       string
	Complexity int // grows with both its length and its cost
	// Form is the same for formulas that breeding has given other first values for their learned parameters.
	Form uint64
}

// A Fault is a reason not to train a formula.
type Fault string

// The faults.
const (
	Duplicate Fault = "duplicate"
	Constant  Fault = "constant"
	Linear    Fault = "linear"
	NotFinite Fault = "not finite"
)

// A Sieve passes each function once, if it has a chance as an activation.
//
// It takes f(−x) for the same function as f(x). Initial weights are as likely to have one sign as the other,
// so the two give the same networks. So does −f(x), if a linear layer comes next.
type Sieve struct {
	// KeepSign tells −f from f, for networks in which max pooling or a residual sum follows the activation.
	KeepSign bool
	Dropped  map[Fault]int

	texts     map[string]bool
	functions map[uint64]bool // by fingerprint
}

// NewSieve returns a sieve that has seen nothing.
func NewSieve(keepSign bool) *Sieve {
	return &Sieve{keepSign, map[Fault]int{}, map[string]bool{}, map[uint64]bool{}}
}

// Sift returns the candidate of a formula, or else why it is not one. If anyShape is set, only a duplicate is refused.
func (s *Sieve) Sift(formula Formula, anyShape bool) (Candidate, Fault) {
	t := formula.tree()
	text := cmp.Or(formula.seed, t.Text())
	if s.texts[text] {
		return Candidate{}, Duplicate // and counted already
	}
	s.texts[text] = true
	f, key, fault := s.examine(t, text, anyShape)
	if fault != "" {
		s.Dropped[fault]++
		return Candidate{}, fault
	}
	if usual := formula.withUsualStarts(); usual != formula {
		if g, err := ogive.Parse(usual.tree().Text()); err == nil {
			key = fingerprint(curvesOf(g), s.KeepSign)
		}
	}
	return Candidate{formula, f.String(), complexity(t.Root), key}, ""
}

// examine returns the function of a tree, and its fingerprint.
func (s *Sieve) examine(t *tree, text string, anyShape bool) (ogive.Func, uint64, Fault) {
	if !usesInput(t.Root) {
		return ogive.Func{}, 0, Constant
	}
	f, err := ogive.Parse(text)
	if err != nil { // a part that does not depend on x is not finite, or the formula has outgrown the language
		return f, 0, NotFinite
	}
	curves := curvesOf(f)
	switch {
	case anyShape:
	case !isFinite(f) || slices.ContainsFunc(t.divisors, t.hasZero):
		return f, 0, NotFinite
	case curves[0].isConstant():
		return f, 0, Constant
	case !slices.ContainsFunc(curves, func(c curve) bool { return !c.isLinear() }):
		return f, 0, Linear
	}
	key := fingerprint(curves, s.KeepSign)
	if s.functions[key] {
		return f, 0, Duplicate
	}
	s.functions[key] = true
	return f, key, ""
}

func usesInput(root *expr.Node) bool {
	return slices.ContainsFunc(root.Nodes(), func(n *expr.Node) bool { return n.Op == expr.Input })
}

// reach is the size of the inputs on which a formula must be finite. A standardised input is hardly ever as large.
const reach = 12

// grid returns every multiple of 1/16 within reach.
func grid() []float32 {
	const perUnit = 16
	x := make([]float32, 2*reach*perUnit+1)
	for i := range x {
		x[i] = float32(i)/perUnit - reach
	}
	return x
}

// isFinite reports whether f and its derivative are finite in float32.
func isFinite(f ogive.Func) bool {
	x := grid()
	y, slopes := make([]float32, len(x)), slices.Repeat([]float32{1}, len(x))
	ogive.Forward(f, y, x)
	ogive.Backward(f, slopes, slopes, x)
	return !slices.ContainsFunc(append(y, slopes...), func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
}

// hasZero reports whether a part of the tree changes sign. As a divisor it then makes a pole, which a grid would miss.
func (t *tree) hasZero(part *expr.Node) bool {
	if !usesInput(part) {
		return false
	}
	y := grid()
	ogive.Forward(ogive.Func(engine.FormulaFunc(&expr.Formula{Root: part, Learned: t.Learned})), y, y)
	return slices.Min(y) <= 0 && slices.Max(y) >= 0
}
