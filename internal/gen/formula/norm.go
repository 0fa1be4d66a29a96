package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// normKernels are the passes of the normalisation layers: over rows for LayerNorm and RMSNorm, and over
// columns for BatchNorm. They read x only as d = x·scale − shift, in which the power of two scale keeps d²
// from overflowing, and shift keeps the variance from cancelling. The normalised x is d·rstd + offset.
var normKernels = []decl.Kernel{{
	Name: "Moments", Doc: "sums d and d² over each row, where d = x·scale − shift",
	Formats: decl.Float32, Layouts: decl.Rows,
	Define: func(k *decl.Body) {
		d := deviation(k)
		k.Sum("sum", d)
		k.Sum("sumOfSquares", Square(d))
	},
}, {
	Name: "ShortMoments", Doc: "sums x and x² over short rows, in which each lane has too few terms to need compensation",
	Formats: decl.Float32, Layouts: []decl.Layout{decl.ShortRows},
	Define: func(k *decl.Body) {
		k.Count("sum", k.Input("x"))
		k.Count("sumOfSquares", Square(k.Input("x")))
	},
}, {
	Name: "NormStats",
	Doc: "sets the statistics of some lines from the sums of x and of x², given that mean = sum·meanFactor. Where the " +
		"variance overflows, or is not above mean²/mostCancellation, it sets rstd to 0 or NaN instead",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		mean := Mul(k.Input("sum"), k.Scalar("meanFactor"))
		variance := Sub(Mul(k.Input("sumOfSquares"), k.Scalar("perElement")), Square(mean))
		rstd := Div(1, Sqrt(Add(variance, k.Scalar("epsilon"))))
		k.Store("scale", Of(1))
		k.Store("shift", mean)
		k.Store("rstd", If(Less(Square(mean), Mul(variance, k.Scalar("mostCancellation"))), rstd, 0))
		k.Store("offset", Of(0))
		k.Store("variance", variance)
	},
}, {
	Name: "LayerNorm", Doc: "stores ((x·scale − shift)·rstd + offset)·weight + bias",
	Formats: decl.Float32, Layouts: decl.Rows,
	Define: func(k *decl.Body) { k.Store("dst", MulAdd(normalized(k), k.PerColumn("weight"), k.PerColumn("bias"))) },
}, {
	Name: "LayerNormSums",
	Doc: "sums g = dy·weight and g·normalized over each row, and adds each element's dy·normalized to dweights " +
		"and its dy to dbiases, which are matrices like x",
	Formats: decl.Float32, Layouts: decl.Rows,
	Define: func(k *decl.Body) {
		dy, normalized := k.Input("dy"), normalized(k)
		k.Store("dweights", MulAdd(dy, normalized, k.Input("dweights")))
		k.Store("dbiases", Add(dy, k.Input("dbiases")))
		g := Mul(dy, k.PerColumn("weight"))
		// These only correct a gradient, so they need no compensation.
		k.Count("sum", g)
		k.Count("dot", Mul(g, normalized))
	},
}, {
	Name:    "LayerNormBackward",
	Doc:     "stores (dy·weight − (sum + normalized·dot)·perElement)·rstd·scale, given the results of LayerNormSums",
	Formats: decl.Float32, Layouts: decl.Rows,
	Define: func(k *decl.Body) {
		dy, normalized := k.Input("dy"), normalized(k)
		minusMean := func(sum string) Expr { return Mul(k.PerLine(sum), Neg(k.Scalar("perElement"))) }
		centred := MulAdd(dy, k.PerColumn("weight"), minusMean("sum"))
		k.Store("dx", Mul(MulAdd(normalized, minusMean("dot"), centred), Mul(k.PerLine("rstd"), k.PerLine("scale"))))
	},
}, {
	Name: "BatchNorm", Doc: "stores (x·scale − shift)·gain + bias",
	Formats: decl.Float32, Layouts: []decl.Layout{decl.Columns},
	Define: func(k *decl.Body) { k.Store("dst", MulAdd(deviation(k), k.PerLine("gain"), k.PerLine("bias"))) },
}, {
	Name: "BatchNormMoments", Doc: "is Moments for columns that are too short to need compensation",
	Formats: decl.Float32, Layouts: []decl.Layout{decl.Columns},
	Define: func(k *decl.Body) {
		d := deviation(k)
		k.Count("sum", d)
		k.Count("sumOfSquares", Square(d))
	},
}, {
	Name: "BatchNormSums", Doc: "sums dy and dy·(x·scale − shift) over such columns",
	Formats: decl.Float32, Layouts: []decl.Layout{decl.Columns},
	Define: func(k *decl.Body) {
		dy := k.Input("dy")
		k.Count("sum", dy)
		k.Count("dot", Mul(dy, deviation(k)))
	},
}, {
	Name: "BatchNormBackward", Doc: "stores (dy − (x·scale − shift)·slope − intercept)·gain",
	Formats: decl.Float32, Layouts: []decl.Layout{decl.Columns},
	Define: func(k *decl.Body) {
		dy := k.Input("dy")
		k.Store("dx", Mul(Sub(dy, MulAdd(deviation(k), k.PerLine("slope"), k.PerLine("intercept"))), k.PerLine("gain")))
	},
}, {
	Name: "BatchNormSlopes",
	Doc: "adds to the gradient of each column's weight, given the results of BatchNormSums, and sets the numbers " +
		"with which BatchNormBackward gives (dy − mean(dy) − normalized·mean(dy·normalized))·weight·rstd·scale",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		sum, dot, scale, rstd, offset := k.Input("sum"), k.Input("dot"), k.Input("scale"), k.Input("rstd"), k.Input("offset")
		weight, perRow := k.Input("weight"), k.Scalar("perRow")
		dotNormalized := MulAdd(dot, rstd, Mul(sum, offset))
		k.Store("dweight", Add(k.Input("dweight"), dotNormalized))
		k.Store("slope", Mul(Mul(dotNormalized, perRow), rstd))
		k.Store("intercept", Mul(MulAdd(dotNormalized, offset, sum), perRow))
		k.Store("gain", Mul(Mul(rstd, scale), weight))
	},
}, {
	Name: "BatchNormGain", Doc: "stores weight/√(variance + epsilon)",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		k.Store("gain", Div(k.Input("weight"), Sqrt(Add(k.Input("variance"), k.Scalar("epsilon")))))
	},
}}

func deviation(k *decl.Body) Expr {
	return MulAdd(k.Input("x"), k.PerLine("scale"), Neg(k.PerLine("shift")))
}

func normalized(k *decl.Body) Expr {
	return MulAdd(deviation(k), k.PerLine("rstd"), k.PerLine("offset"))
}
