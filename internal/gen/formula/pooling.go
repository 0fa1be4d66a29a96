package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// poolingKernels each take in one tap, which is one position in the window, for a line of output pixels. A row holds a pixel's channels.
var poolingKernels = []decl.Kernel{{
	Name: "PoolMax", Doc: "replaces best by x, and winner by tap, where x is at least best or is NaN",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) {
		x, best, winner := k.Input("x"), k.Input("best"), k.Input("winner")
		ifTaken := func(taken, kept Expr) Expr { return If(Equal(x, x), If(LessEq(best, x), taken, kept), taken) }
		k.Store("best", ifTaken(x, best))
		k.Store("winner", ifTaken(k.Scalar("tap"), winner))
		k.Cached("best", "winner")
	},
}, {
	Name: "PoolMaxBackward", Doc: "adds dy to dx where winner is tap",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) {
		k.Store("dx", Add(k.Input("dx"), If(Equal(k.Input("winner"), k.Scalar("tap")), k.Input("dy"), 0)))
	},
}, {
	Name: "PoolAdd", Doc: "adds share·x to sum",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) { k.Store("sum", MulAdd(k.Input("x"), k.Scalar("share"), k.Input("sum"))) },
}}
