package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// softmaxKernels are the passes of softmax and log-softmax, forward and backward.
var softmaxKernels = []decl.Kernel{{
	Name: "Max", Doc: "sets rowMax to the largest x of each line",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) { k.Max("rowMax", k.Input("x")) },
}, {
	Name: "SoftmaxExp", Doc: "stores exp(x − rowMax), and sums it",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		exp := primitive.FlushedExp(Sub(k.Input("x"), k.PerLine("rowMax")))
		k.Store("dst", exp)
		k.Sum("sum", exp)
	},
}, {
	Name: "SoftmaxDivide", Doc: "stores x/sum, or 0 if that is subnormal",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		quotient := Mul(k.Input("x"), Div(1, k.PerLine("sum")))
		k.Store("dst", If(Less(quotient, smallestNormal), 0, quotient))
	},
}, {
	Name: "SoftmaxBackward", Doc: "stores y·(dy − dot), where dot is Σ dy·y",
	Formats: decl.AllFormats, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) { k.Store("dx", Mul(k.Input("y"), Sub(k.Input("dy"), k.PerLine("dot")))) },
}, {
	// Counting the terms that are exactly 1 separately keeps the digits of ln(1 + tiny).
	Name:    "LogSoftmaxSum",
	Doc:     "sets ties to the count of x that equal rowMax, and sum to the sum of 2⁶⁴·exp(x − rowMax) over the rest. It only prefetches dst",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		shifted := Sub(k.Input("x"), k.PerLine("rowMax"))
		isMax := Equal(shifted, 0)
		k.Prefetch("dst")
		k.Sum("sum", If(isMax, 0, primitive.ScaledExp(shifted)))
		k.Count("ties", If(isMax, 1, 0))
	},
}, {
	Name: "LogSoftmaxSubtract", Doc: "stores x − rowMax − ln(sum/2⁶⁴ + ties)",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		shifted := Sub(k.Input("x"), k.PerLine("rowMax"))
		k.Store("dst", Sub(shifted, primitive.Log1p(MulAdd(k.PerLine("sum"), 1/primitive.ExpScale, Sub(k.PerLine("ties"), 1)))))
	},
}, {
	Name: "LogSoftmaxBackward", Doc: "stores dy − sum·exp(y), where sum is Σ dy",
	Formats: decl.AllFormats, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		y, dy, exp := k.Input("y"), k.Input("dy"), primitive.ExpFullRange
		k.Store("dx", Sub(dy, exp.Times(k.PerLine("sum"), Clamp(y, exp.MinArg, Neg(exp.MinArg)))))
	},
}}
