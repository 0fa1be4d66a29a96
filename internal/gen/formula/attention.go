package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/primitive"
)

// shortRows is the one layout of attention's passes. It adds element i of a row to lane i mod the
// count of lanes, so masked keys at either end of a row do not change the bits of its sum.
var shortRows = []decl.Layout{decl.ShortRows}

// attentionWeight is exp(scale·(score − rowMax)), a softmax's term before it is divided by the sum.
func attentionWeight(k *decl.Body, score, rowMax Expr) Expr {
	return primitive.FlushedExp(Mul(Sub(score, rowMax), k.Scalar("scale")))
}

// attentionKernels are the passes between attention's matrix products. A row holds one query's scores for one page of keys.
var attentionKernels = []decl.Kernel{{
	Name: "AttentionWeights", Doc: "replaces scores by exp(scale·(scores − m)), where m is the larger of pageMax and rowMax, and sums them",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) {
		weight := attentionWeight(k, k.Input("scores"), AtLeast(k.PerLine("pageMax"), k.PerLine("rowMax")))
		k.Store("scores", weight)
		k.Count("pageSum", weight) // a lane gets too few terms from one page to need compensation
		k.Cached("scores")
	},
}, {
	Name: "AttentionMerge",
	Doc: "takes one more page of keys into each row's running rowMax and sum. It sets " +
		"correction to the factor by which the new rowMax shrinks the earlier pages' weights",
	Formats: decl.Float32,
	Define: func(k *decl.Body) {
		oldMax := k.Input("rowMax")
		newMax := AtLeast(k.Input("pageMax"), oldMax)
		correction := attentionWeight(k, oldMax, newMax)
		k.Store("rowMax", newMax)
		k.Store("sum", MulAdd(k.Input("sum"), correction, k.Input("pageSum")))
		k.Store("correction", correction)
	},
}, {
	Name: "AttentionBackward",
	Doc: "replaces scores by the probabilities p = exp(scale·(scores − rowMax))/sum, and their gradient dp by " +
		"that of the scores, scale·p·(dp − dot), where dot is Σ p·dp over all the keys",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) {
		p := Mul(attentionWeight(k, k.Input("scores"), k.PerLine("rowMax")), Div(1, k.PerLine("sum")))
		k.Store("scores", p)
		k.Store("dp", Mul(p, Mul(Sub(k.Input("dp"), k.PerLine("dot")), k.Scalar("scale"))))
		k.Cached("scores", "dp")
	},
}, {
	Name: "SoftCap", Doc: "replaces scores by limit·tanh(scores/limit), and stores the derivative of that",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) {
		limit := k.Scalar("limit")
		z := Mul(k.Input("scores"), Div(1, limit))
		t := WithSign(primitive.Tanh(Abs(z)), z)
		k.Store("scores", Mul(t, limit))
		k.Store("slope", MulAdd(Neg(t), t, 1))
		k.Cached("scores")
	},
}, {
	Name: "ScaleRows", Doc: "multiplies each row of x by its factor",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) { k.Store("x", Mul(k.Input("x"), k.PerLine("factor"))) },
}, {
	Name: "DivideRows", Doc: "multiplies each row of x by 1/divisor",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) { k.Store("x", Mul(k.Input("x"), Div(1, k.PerLine("divisor")))) },
}, {
	Name: "Rotate", Doc: "turns each point (x, y) about the origin, by its column's angle",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) {
		x, y, cos, sin := k.Input("x"), k.Input("y"), k.PerColumn("cos"), k.PerColumn("sin")
		k.Store("x", MulAdd(x, cos, Neg(Mul(y, sin))))
		k.Store("y", MulAdd(y, cos, Mul(x, sin)))
	},
}}
