package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// normKernels are the passes of the normalisation layers.
var normKernels = []decl.Kernel{{
	Name: "SquaredDeviations", Doc: "sets sum to the sum of (x − mean)²",
	Formats: decl.Float32, Layouts: decl.Rows,
	Define: func(k *decl.Body) { k.Sum("sum", Square(Sub(k.Input("x"), k.PerLine("mean")))) },
}, {
	Name: "Normalize", Doc: "stores (x − mean)·rstd",
	Formats: decl.Float32, Layouts: decl.Rows,
	Define: func(k *decl.Body) { k.Store("dst", normalized(k)) },
}, {
	Name: "LayerNorm", Doc: "stores (x − mean)·rstd·weight + bias",
	Formats: decl.Float32, Layouts: decl.Rows,
	Define: func(k *decl.Body) { k.Store("dst", MulAdd(normalized(k), k.PerColumn("weight"), k.PerColumn("bias"))) },
}, {
	Name: "ScaleColumns", Doc: "stores x·weight, and sums it",
	Formats: decl.Float32, Layouts: decl.Rows,
	Define: func(k *decl.Body) {
		scaled := Mul(k.Input("x"), k.PerColumn("weight"))
		k.Store("dst", scaled)
		k.Sum("sum", scaled)
	},
}, {
	Name:    "NormalizeBackward",
	Doc:     "stores (dy − meanDy − meanDot·normalized)·rstd, where meanDy and meanDot are the means of dy and of dy·normalized",
	Formats: decl.Float32, Layouts: decl.Rows,
	Define: func(k *decl.Body) {
		centred := Sub(k.Input("dy"), k.PerLine("meanDy"))
		k.Store("dx", Mul(MulAdd(Neg(k.PerLine("meanDot")), k.Input("normalized"), centred), k.PerLine("rstd")))
	},
}}

func normalized(k *decl.Body) Expr {
	return Mul(Sub(k.Input("x"), k.PerLine("mean")), k.PerLine("rstd"))
}
