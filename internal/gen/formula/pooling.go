package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// poolingKernels work on a line of output pixels, and a row holds a pixel's channels. Those
// for any window take in one tap at a time, which is one position in the window.
var poolingKernels = []decl.Kernel{{
	Name: "PoolMax", Doc: "replaces best by x, and winner by tap, where x is at least best or is NaN",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) {
		x, best, winner := k.Input("x"), k.Input("best"), k.Input("winner")
		k.Store("best", larger(x, best))
		k.Store("winner", ifFirstWins(x, best, k.Scalar("tap"), winner))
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
}, {
	Name: "MaxOfFour", Doc: "stores the largest of a, b, c and d, or NaN if there is one",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) {
		k.Store("dst", larger(larger(k.Input("a"), k.Input("b")), larger(k.Input("c"), k.Input("d"))))
		k.Cached("a", "b", "c", "d")
	},
}, {
	Name: "MaxOfFourBackward", Doc: "replaces the first of a, b, c and d that is largest by dy, and the others by 0",
	Formats: decl.Float32, Layouts: shortRows,
	Define: func(k *decl.Body) {
		route := func(first, second, dy Expr) (toFirst, toSecond Expr) {
			return ifFirstWins(first, second, dy, Of(0)), ifFirstWins(first, second, Of(0), dy)
		}
		a, b, c, d := k.Input("a"), k.Input("b"), k.Input("c"), k.Input("d")
		top, bottom := route(larger(a, b), larger(c, d), k.Input("dy"))
		da, db := route(a, b, top)
		dc, dd := route(c, d, bottom)
		k.Store("a", da)
		k.Store("b", db)
		k.Store("c", dc)
		k.Store("d", dd)
		k.Cached("a", "b", "c", "d", "dy")
	},
}}

// ifFirstWins picks then where first is at least second or is NaN.
func ifFirstWins(first, second, then, otherwise Expr) Expr {
	return If(Equal(first, first), If(LessEq(second, first), then, otherwise), then)
}

func larger(first, second Expr) Expr { return ifFirstWins(first, second, first, second) }
