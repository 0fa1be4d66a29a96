package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// optimizerKernels are the parts of the optimisers' steps.
var optimizerKernels = []decl.Kernel{{
	Name: "UpdateFirstMoment", Doc: "sets moment to decay·moment + scale·grad, or to 0 if that is subnormal",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		k.Store("moment", flushSubnormal(MulAdd(k.Scalar("decay"), k.Input("moment"), Mul(k.Scalar("scale"), k.Input("grad")))))
	},
}, {
	Name: "UpdateSecondMoment", Doc: "sets moment to decay·moment + (scale·grad)², or to 0 if that is subnormal",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		k.Store("moment", flushSubnormal(MulAdd(k.Scalar("decay"), k.Input("moment"), Square(Mul(k.Scalar("scale"), k.Input("grad"))))))
	},
}, {
	Name: "DivideByRoot", Doc: "stores x/(scale·√square + epsilon)",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		k.Store("dst", Div(k.Input("x"), MulAdd(k.Scalar("scale"), Sqrt(k.Input("square")), k.Scalar("epsilon"))))
	},
}}

// flushSubnormal is for a decaying average, which would otherwise stay subnormal, and slow to compute with, for good.
func flushSubnormal(x Expr) Expr { return If(Less(Abs(x), smallestNormal), 0, x) }
