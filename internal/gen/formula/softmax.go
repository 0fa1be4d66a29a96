package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// belowMax is x − rowMax, as an argument of exp. In a row of tiny numbers that would be subnormal, which
// processors multiply slowly. So rowMax is raised by an amount that is too small to change any exponential.
func belowMax(x, rowMax Expr) Expr { return Sub(x, Add(rowMax, 0x1p-60)) }

// softmaxExp is exp(x − rowMax). Below the smallest normal number it may be 0.
func softmaxExp(x, rowMax Expr) Expr { return primitive.FlushedExp(belowMax(x, rowMax)) }

// softmaxQuotient is exp/sum, or 0 if that is subnormal.
func softmaxQuotient(exp, sum Expr) Expr {
	quotient := Mul(exp, Div(1, sum))
	return If(Less(quotient, smallestNormal), 0, quotient)
}

// logSoftmaxTerms returns what x adds to each of two sums: 2⁶⁴·exp(x − rowMax) to one or, if it is a maximum,
// 1 to the other. Counting the terms that are exactly 1 separately keeps the digits of ln(1 + tiny).
func logSoftmaxTerms(x, rowMax Expr) (sum, ties Expr) {
	isMax := Equal(x, rowMax)
	return If(isMax, 0, primitive.ScaledExp(belowMax(x, rowMax))), If(isMax, 1, 0)
}

// logSoftmax is x − rowMax − ln(sum/2⁶⁴ + ties).
func logSoftmax(x, rowMax, sum, ties Expr) Expr {
	nanIfInfinite := Sub(rowMax, rowMax)
	logSum := primitive.Log1p(MulAdd(sum, 1/primitive.ExpScale, Sub(ties, 1)))
	return Sub(Sub(x, rowMax), Add(logSum, nanIfInfinite))
}

func defineSoftmaxExp(k *decl.Body) {
	exp := softmaxExp(k.Input("x"), k.PerLine("rowMax"))
	k.Store("dst", exp)
	k.Sum("sum", exp)
	k.FixedSums = true
}

func defineSoftmaxBackward(k *decl.Body) {
	k.Store("dx", Mul(k.Input("y"), Sub(k.Input("dy"), k.PerLine("dot"))))
}

// softmaxKernels are the passes of softmax and log-softmax, forward and backward.
var softmaxKernels = []decl.Kernel{{
	Name: "Max", Doc: "sets rowMax to the largest x of each line",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) { k.Max("rowMax", k.Input("x")) },
}, {
	Name: "SoftmaxExp", Doc: "stores exp(x − rowMax), and sums it",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns, Define: defineSoftmaxExp,
}, {
	Name: "SoftmaxDivide", Doc: "stores x/sum, or 0 if that is subnormal",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) { k.Store("dst", softmaxQuotient(k.Input("x"), k.PerLine("sum"))) },
}, {
	Name: "SoftmaxPipelined",
	Doc: "is three passes in one loop, on different rows: Max on those of next, SoftmaxExp on those of x, and " +
		"SoftmaxDivide in place on those of previous. The loads and stores of the light passes hide behind the exponential",
	Formats: decl.Reals, Layouts: decl.Rows, VectorOnly: true,
	Define: func(k *decl.Body) {
		defineSoftmaxExp(k)
		k.Max("nextMax", k.Input("next"))
		k.Store("previous", softmaxQuotient(k.Input("previous"), k.PerLine("previousSum")))
		k.Cached("x", "previous")
	},
}, {
	Name: "TinySoftmax", Doc: "stores the softmax of rows of 9 to 16 elements",
	Formats: decl.Float32, Layouts: []decl.Layout{decl.TinyRows},
	Define: func(k *decl.Body) {
		x := k.Input("x")
		exp := softmaxExp(x, k.RowMax(x))
		k.Store("dst", softmaxQuotient(exp, k.RowSum(exp)))
	},
}, {
	Name: "TinyLogSoftmax", Doc: "stores the log-softmax of rows of 9 to 16 elements",
	Formats: decl.Float32, Layouts: []decl.Layout{decl.TinyRows},
	Define: func(k *decl.Body) {
		x := k.Input("x")
		rowMax := k.RowMax(x)
		sum, ties := logSoftmaxTerms(x, rowMax)
		k.Store("dst", logSoftmax(x, rowMax, k.RowSum(sum), k.RowSum(ties)))
	},
}, {
	Name: "SoftmaxBackward", Doc: "stores y·(dy − dot), where dot is Σ dy·y",
	Formats: decl.AllFormats, Layouts: decl.RowsAndColumns,
	Define: defineSoftmaxBackward,
}, {
	Name: "SoftmaxBackwardPipelined", Doc: "is two passes in one loop, on different rows: Dot on those of nextY and nextDY, and SoftmaxBackward",
	Formats: decl.AllFormats, Layouts: decl.Rows, VectorOnly: true,
	Define: func(k *decl.Body) {
		defineSoftmaxBackward(k)
		k.Sum("nextDot", Mul(k.Input("nextY"), k.Input("nextDY")))
		k.FixedSums = true
		k.Cached("y", "dy")
	},
}, {
	Name:    "LogSoftmaxSum",
	Doc:     "sets ties to the count of x that equal rowMax, and sum to the sum of 2⁶⁴·exp(x − rowMax) over the rest. It only prefetches dst",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		sum, ties := logSoftmaxTerms(k.Input("x"), k.PerLine("rowMax"))
		k.Prefetch("dst")
		k.Sum("sum", sum)
		k.Count("ties", ties)
	},
}, {
	Name: "LogSoftmaxSubtract", Doc: "stores x − rowMax − ln(sum/2⁶⁴ + ties)",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		k.Store("dst", logSoftmax(k.Input("x"), k.PerLine("rowMax"), k.PerLine("sum"), k.PerLine("ties")))
	},
}, {
	Name: "LogSoftmaxBackward", Doc: "stores dy − sum·exp(y), where sum is Σ dy",
	Formats: decl.AllFormats, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		y, dy, exp := k.Input("y"), k.Input("dy"), primitive.ExpFullRange
		k.Store("dx", Sub(dy, exp.Times(k.PerLine("sum"), Clamp(y, exp.MinArg, Neg(exp.MinArg)))))
	},
}}
