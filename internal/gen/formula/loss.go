package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// lossKernels give the terms of a loss, and their gradient.
var lossKernels = []decl.Kernel{{
	Name:    "BinaryCrossEntropy",
	Doc:     "sets loss to −target·ln σ(x) − (1 − target)·ln σ(−x), and dx to scale times its derivative",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		// The loss is max(x, 0) − target·x + ln(1 + exp(−|x|)), in which nothing cancels.
		x, target := k.Input("x"), k.Input("target")
		miss := Sub(If(Less(x, 0), 0, 1), target)
		k.Store("loss", keepNaN(x, primitive.AddSoftplusOfNegAbs(timesOrZero(miss, x), Of(1), x)))
		k.Store("dx", Mul(Sub(primitive.Sigmoid(x), target), k.Scalar("scale")))
	},
}}
