package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// preluKernels are leaky_relu with a slope that changes from line to line, or from element to element.
var preluKernels = []decl.Kernel{{
	Name: "PReLUByElement", Doc: "stores leaky_relu(x), with a slope for each element",
	Formats: decl.AllFormats,
	Define: func(k *decl.Body) {
		value, _ := leakyReLU(k.Input("x"), k.Input("slope"), Expr{})
		k.Store("dst", value)
	},
}, {
	Name: "PReLU", Doc: "stores leaky_relu(x), with a slope for each line",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		value, _ := leakyReLU(k.Input("x"), k.PerLine("slope"), Expr{})
		k.Store("dst", value)
	},
}, {
	Name: "PReLUBackward", Doc: "stores dy·leaky_relu′(x), and sets dslope to the sum of x·dy where x is not positive",
	Formats: decl.Reals, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		x, dy := k.Input("x"), k.Input("dy")
		_, derivative := leakyReLU(x, k.PerLine("slope"), Expr{})
		k.Store("dx", Mul(dy, derivative))
		k.Sum("dslope", If(Less(0, x), 0, Mul(x, dy)))
	},
}}
