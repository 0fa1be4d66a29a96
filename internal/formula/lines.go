package formula

import (
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// A Pass goes once over the lines, rows or columns, of up to two input matrices.
// Its expressions read elements with Input and the line's statistics with Param.
type Pass struct {
	Name, Family, Doc string
	Output            Expr // stored for each element, if it exists
	Reductions        []Reduction
	Halves            bool // it has forms for 16-bit data, since converting would take longer than the pass
}

// A Reduction combines a term from every element of a line into one of its statistics.
type Reduction struct {
	Kind      ReductionKind
	Term      Expr
	Statistic int
}

// A ReductionKind says how terms combine.
type ReductionKind int

const (
	Maximum ReductionKind = iota // which may drop NaN
	Count                        // a sum of small integers, which is exact
	Sum                          // a compensated sum
)

// The statistics of a line, as package kernel numbers them.
const (
	level = iota // the maximum, or PReLU's slope
	total
	ties
)

// Passes lists the passes of softmax, log-softmax, layer normalisation and PReLU.
func Passes() []Pass {
	x, y := Input(0), Input(1)
	gap := Sub(x, Param(level))
	weight, top := primitive.FlushedExp(gap), Equal(gap, 0)
	share := Mul(x, Div(1, Param(total)))
	leaky, leakySlope := leakyReLU(x, Param(level), Expr{})
	wide := primitive.Wide

	return []Pass{{
		Name: "Max", Family: "softmax", Doc: "sets Level to the largest x",
		Reductions: []Reduction{{Maximum, x, level}},
	}, {
		Name: "SoftmaxWeights", Family: "softmax", Doc: "stores exp(x − Level) and sets Total to its sum",
		Output: weight, Reductions: []Reduction{{Sum, weight, total}},
	}, {
		Name: "SoftmaxShares", Family: "softmax", Doc: "stores x/Total, or 0 if that is subnormal",
		Output: If(Less(share, smallestNormal), 0, share),
	}, {
		Name: "Dot", Family: "softmax", Doc: "sets Total to the sum of x·y", Halves: true,
		Reductions: []Reduction{{Sum, Mul(x, y), total}},
	}, {
		Name: "SoftmaxGradient", Family: "softmax", Doc: "stores x·(y − Total)", Halves: true,
		Output: Mul(x, Sub(y, Param(total))),
	}, {
		// Counting the terms that are exactly 1 apart keeps the digits of ln(1 + tiny).
		Name: "LogSoftmaxWeights", Family: "softmax",
		Doc:        "sets Ties to the count of x that equal Level, and Total to the sum of 2⁶⁴·exp(x − Level) over the rest",
		Reductions: []Reduction{{Sum, If(top, 0, primitive.BoostedExp(gap)), total}, {Count, If(top, 1, 0), ties}},
	}, {
		Name: "LogSoftmaxShares", Family: "softmax", Doc: "stores x − Level − ln(Total/2⁶⁴ + Ties)",
		Output: Sub(gap, primitive.Log1p(MulAdd(Param(total), 1/primitive.Boost, Sub(Param(ties), 1)))),
	}, {
		Name: "SumY", Family: "softmax", Doc: "sets Total to the sum of y",
		Reductions: []Reduction{{Sum, y, total}},
	}, {
		Name: "LogSoftmaxGradient", Family: "softmax", Doc: "stores y − Total·exp(x)",
		Output: Sub(y, wide.Times(Param(total), Clamp(x, wide.Floor, Neg(wide.Floor)))),
	}, {
		Name: "Centre", Family: "norm", Doc: "stores x − Level and sets Total to the sum of its squares",
		Output: gap, Reductions: []Reduction{{Sum, Square(gap), total}},
	}, {
		Name: "ScaleLines", Family: "norm", Doc: "stores Level·x",
		Output: Mul(x, Param(level)),
	}, {
		Name: "PReLU", Family: "prelu", Doc: "stores leaky_relu(x) with the slope Level",
		Output: leaky,
	}, {
		Name: "PReLUGradient", Family: "prelu",
		Doc:    "stores y·leaky_relu′(x) with the slope Level, and sets Total to the sum of x·y where x is not positive",
		Output: Mul(y, leakySlope), Reductions: []Reduction{{Sum, If(Less(0, x), 0, Mul(x, y)), total}},
	}}
}
