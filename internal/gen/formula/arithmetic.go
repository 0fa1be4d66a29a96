package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// arithmeticKernels are the plain products and sums that gated units, softmax and the layers share.
var arithmeticKernels = []decl.Kernel{{
	Name: "Multiply", Doc: "stores x·y",
	Formats: decl.Reals, Streams: true,
	Define: func(k *decl.Body) { k.Store("dst", Mul(k.Input("x"), k.Input("y"))) },
}, {
	Name: "Affine", Doc: "stores scale·x + shift",
	Formats: decl.Reals, Streams: true,
	Define: func(k *decl.Body) { k.Store("dst", MulAdd(k.Scalar("scale"), k.Input("x"), k.Scalar("shift"))) },
}, {
	Name: "Combine", Doc: "stores a·x + b·y",
	Formats: decl.Reals, Streams: true,
	Define: func(k *decl.Body) {
		k.Store("dst", MulAdd(k.Scalar("a"), k.Input("x"), Mul(k.Scalar("b"), k.Input("y"))))
	},
}, {
	Name: "Sum", Doc: "sets sum to the sum of each line of x",
	Formats: decl.AllFormats, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) { k.Sum("sum", k.Input("x")) },
}, {
	Name: "Dot", Doc: "sets dot to the sum of x·y over each line",
	Formats: decl.AllFormats, Layouts: decl.RowsAndColumns,
	Define: func(k *decl.Body) {
		k.Sum("dot", Mul(k.Input("x"), k.Input("y")))
		k.FixedSums = true
	},
}, {
	Name: "DotVector", Doc: "sets dot to the dot product of each row of x with one vector",
	Formats: decl.Float32, Layouts: decl.Rows,
	Define: func(k *decl.Body) { k.Sum("dot", Mul(k.Input("x"), k.PerColumn("vector"))) },
}}
