package formula

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	. "github.com/ogive-go/ogive/internal/gen/ir"
)

// Poolings are the kernels of the pooling layers.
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
}, {
	Name: "PoolSpread", Doc: "stores scale times dy at each tap",
	Outputs: []string{"dx"}, Inputs: []string{"dy"}, Scaled: true,
	Spread: func(dy []Expr, _ Expr) Expr { return dy[0] },
}, {
	Name: "PoolSpreadToWinners", Doc: "stores dy at the tap whose number is the winner, and 0 at the others",
	Outputs: []string{"dx"}, Inputs: []string{"dy", "winners"},
	Spread: winnersShare,
}}

func winnersShare(elements []Expr, number Expr) Expr {
	dy, winner := elements[0], elements[1]
	return If(Equal(winner, number), dy, 0)
}

// raisedTo returns the larger of best and x, or NaN if either is.
func raisedTo(best, x Expr) Expr { return If(Equal(x, x), AtLeast(best, x), x) }
