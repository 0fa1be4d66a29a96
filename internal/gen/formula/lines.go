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
	Halves            bool // it has forms for 16-bit data, which save the passes that convert
	Float32Rows       bool // it has no other forms
}

// Shared is an element of row i of y, in a pass over rows that reads those same ones for each of them.
func Shared(i int) Expr { return Input(2 + i) }

// SharedRows is how many of those there may be.
const SharedRows = 2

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
	factor = ties
)

// Passes lists the passes of the layers, softmax, log-softmax and PReLU.
func Passes() []Pass {
	x, y := Input(0), Input(1)
	gap := Sub(x, Param(level))
	weight, top := primitive.FlushedExp(gap), Equal(gap, 0)
	share := Mul(x, Div(1, Param(total)))
	leaky, leakySlope := leakyReLU(x, Param(level), Expr{})
	wide := primitive.ExpFullRange

	return append(layerPasses(), []Pass{{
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
		Reductions: []Reduction{{Sum, If(top, 0, primitive.ScaledExp(gap)), total}, {Count, If(top, 1, 0), ties}},
	}, {
		Name: "LogSoftmaxShares", Family: "softmax", Doc: "stores x − Level − ln(Total/2⁶⁴ + Ties)",
		Output: Sub(gap, primitive.Log1p(MulAdd(Param(total), 1/primitive.ExpScale, Sub(Param(ties), 1)))),
	}, {
		Name: "SumY", Family: "softmax", Doc: "sets Total to the sum of y", Halves: true,
		Reductions: []Reduction{{Sum, y, total}},
	}, {
		Name: "LogSoftmaxGradient", Family: "softmax", Doc: "stores y − Total·exp(x)", Halves: true,
		Output: Sub(y, wide.Times(Param(total), Clamp(x, wide.MinArg, Neg(wide.MinArg)))),
	}, {
		Name: "PReLU", Family: "prelu", Doc: "stores leaky_relu(x) with the slope Level",
		Output: leaky,
	}, {
		Name: "PReLUGradient", Family: "prelu",
		Doc:    "stores y·leaky_relu′(x) with the slope Level, and sets Total to the sum of x·y where x is not positive",
		Output: Mul(y, leakySlope), Reductions: []Reduction{{Sum, If(Less(0, x), 0, Mul(x, y)), total}},
	}}...)
}

// layerPasses are those of package nn.
func layerPasses() []Pass {
	x, y, weight, bias := Input(0), Input(1), Shared(0), Shared(1)
	gap := Sub(x, Param(level))
	standard, weighted := Mul(gap, Param(factor)), Mul(x, weight)
	passes := []Pass{{
		Name: "Deviation", Doc: "sets Total to the sum of (x − Level)²",
		Reductions: []Reduction{{Sum, Square(gap), total}},
	}, {
		Name: "Standardise", Doc: "stores (x − Level)·Factor",
		Output: standard,
	}, {
		Name: "Normalise", Doc: "stores (x − Level)·Factor·weight + bias, where y holds the rows weight and bias",
		Output: MulAdd(standard, weight, bias),
	}, {
		Name: "NormaliseGradient", Doc: "stores (x − Level − Total·y)·Factor",
		Output: Mul(MulAdd(Neg(Param(total)), y, gap), Param(factor)),
	}, {
		Name: "Weigh", Doc: "stores x·weight and sets Level to its sum, where y holds the row weight",
		Output: weighted, Reductions: []Reduction{{Sum, weighted, level}},
	}, {
		Name: "WeightedSum", Doc: "sets Total to the sum of x·weight, where y holds the row weight",
		Reductions: []Reduction{{Sum, weighted, total}},
	}}
	for i := range passes {
		passes[i].Family, passes[i].Float32Rows = "layer", true
	}
	return passes
}
