package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// optimizerKernels each take a whole step of an optimiser in one pass, and zero the gradient.
var optimizerKernels = []decl.Kernel{{
	Name: "AdamStep",
	Doc: "sets, with g = grad·gradScale + weight·l2, mean to beta1·mean + meanStep·g, meanSquare to " +
		"beta2·meanSquare + (rootSquareStep·g)², weight to weight·keep − rate·mean/(√meanSquare + epsilon), and grad to 0",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		weight, g := decayedGradient(k)
		mean := flushSubnormal(MulAdd(k.Scalar("beta1"), k.Input("mean"), Mul(k.Scalar("meanStep"), g)))
		// Scaling g before squaring it puts off overflow.
		meanSquare := flushSubnormal(MulAdd(k.Scalar("beta2"), k.Input("meanSquare"), Square(Mul(k.Scalar("rootSquareStep"), g))))
		kept, rate := Mul(weight, k.Scalar("keep")), k.Scalar("rate")
		k.Store("weight", MulAdd(Neg(rate), Div(mean, Add(Sqrt(meanSquare), k.Scalar("epsilon"))), kept))
		k.Store("grad", Of(0))
		k.Store("mean", mean)
		k.Store("meanSquare", meanSquare)
	},
}, {
	Name:    "SGDStep",
	Doc:     "sets velocity to momentum·velocity + grad·gradScale + weight·l2, weight to weight − rate·velocity, and grad to 0",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		weight, g := decayedGradient(k)
		velocity := flushSubnormal(MulAdd(k.Scalar("momentum"), k.Input("velocity"), g))
		k.Store("weight", MulAdd(Neg(k.Scalar("rate")), velocity, weight))
		k.Store("grad", Of(0))
		k.Store("velocity", velocity)
	},
}}

// decayedGradient returns the weight, and its gradient after clipping and L2 weight decay.
func decayedGradient(k *decl.Body) (weight, g Expr) {
	weight = k.Input("weight")
	return weight, MulAdd(k.Input("grad"), k.Scalar("gradScale"), Mul(weight, k.Scalar("l2")))
}

// flushSubnormal is for a decaying average, which would otherwise stay subnormal, and slow to compute with, for good.
func flushSubnormal(x Expr) Expr { return If(Less(Abs(x), smallestNormal), 0, x) }
