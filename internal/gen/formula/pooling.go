package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// Poolings are the kernels for any window.
var Poolings = []decl.Pooling{{
	Name: "PoolSum", Doc: "stores scale times the sum of each window",
	Outputs: []string{"dst"}, Inputs: []string{"x"}, Scaled: true,
	Start: func(x []Expr, _ Expr) []Expr { return x },
	Step:  func(sum, x []Expr, _ Expr) []Expr { return []Expr{Add(sum[0], x[0])} },
}, {
	Name: "PoolMax", Doc: "stores the maximum of each window, or NaN if it has one",
	Outputs: []string{"dst"}, Inputs: []string{"x"},
	Start: func(x []Expr, _ Expr) []Expr { return x },
	Step:  func(best, x []Expr, _ Expr) []Expr { return []Expr{raisedTo(best[0], x[0])} },
}, {
	Name: "PoolArgmax", Doc: "is PoolMax that also stores the number of the first tap with the maximum, or of the last with a NaN",
	Outputs: []string{"dst", "winners"}, Inputs: []string{"x"},
	Start: func(x []Expr, number Expr) []Expr { return []Expr{x[0], number} },
	Step: func(states, elements []Expr, number Expr) []Expr {
		best, winner, x := states[0], states[1], elements[0]
		return []Expr{raisedTo(best, x), If(Equal(x, x), If(Less(best, x), number, winner), number)}
	},
}, {
	Name: "PoolMaxBackward", Doc: "stores the sum of dy over those taps whose number is the winner there",
	Outputs: []string{"dx"}, Inputs: []string{"dy", "winners"},
	Start: func(elements []Expr, number Expr) []Expr { return []Expr{winnersShare(elements, number)} },
	Step: func(sum, elements []Expr, number Expr) []Expr {
		return []Expr{Add(sum[0], winnersShare(elements, number))}
	},
}}

func winnersShare(elements []Expr, number Expr) Expr {
	dy, winner := elements[0], elements[1]
	return If(Equal(winner, number), dy, 0)
}

// raisedTo returns the larger of best and x, or NaN if either is.
func raisedTo(best, x Expr) Expr { return If(Equal(x, x), AtLeast(best, x), x) }

// poolingKernels has the gradient of 2×2 max pooling in place, for which a row holds a pixel's channels.
var poolingKernels = []decl.Kernel{{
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
