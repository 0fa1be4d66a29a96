package properties

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// MaxBreaks limits the breaks that are found. A periodic formula has infinitely
// many, and gets those nearest to 0.
const MaxBreaks = 129

func catalogueJoints(f ogive.Func) []float64 {
	x, params := []float64{0}, f.Params()
	for _, p := range params {
		if math.Abs(p) > negligible {
			x = append(x, -p, p)
		}
	}
	switch f.Name() {
	case "hardswish":
		x = append(x, -3, 3)
	case "relu6":
		x = append(x, 6)
	case "hardsigmoid":
		slope, offset := params[0], params[1]
		x = append(x, -offset/slope, (1-offset)/slope)
	}
	return sortedSet(x)
}

// formulaJoints finds where the operations of f switch, by scanning the inputs x.
func formulaJoints(f *expr.Formula, x []float64) []float64 {
	compile := func(n *expr.Node) ogive.Func {
		return ogive.Func(engine.FormulaFunc(&expr.Formula{Root: n, Learned: f.Learned}))
	}
	var joints []float64
	for _, n := range f.Root.Nodes() {
		for _, pair := range switchesOf(n) {
			if _, isConstant := expr.Constant(expr.Apply(expr.Sub, pair[0], pair[1])); !isConstant {
				joints = append(joints, meetings(compile(pair[0]), compile(pair[1]), x)...)
			}
		}
	}
	joints = slices.CompactFunc(sortedSet(joints), func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(a) })
	return NearestToZero(joints, MaxBreaks, math.Abs)
}

// switchesOf returns the pairs of expressions that are equal where the operation
// n has a corner, a jump, a pole or an end of its domain.
func switchesOf(n *expr.Node) [][2]*expr.Node {
	crosses := func(u *expr.Node, level float64) [][2]*expr.Node { return [][2]*expr.Node{{u, expr.Num(level)}} }
	switch {
	case n.Op.IsComparison():
		return [][2]*expr.Node{{n.Args[0], n.Args[1]}}
	case n.Op == expr.Div:
		return crosses(n.Args[1], 0)
	case n.Op == expr.Pow:
		if power, ok := expr.Constant(n.Args[1]); !ok || power < 0 || power != math.Trunc(power) {
			return crosses(n.Args[0], 0)
		}
	case n.Op == expr.Activation:
		var pairs [][2]*expr.Node
		if f, err := ogive.New(n.Name, n.Params()...); err == nil {
			for _, b := range Describe(f).Breaks {
				pairs = append(pairs, crosses(n.Args[0], b.X)...)
			}
		}
		return pairs
	case n.Op == expr.Call:
		switch n.Name {
		case "abs", "sign", "sqrt", "log":
			return crosses(n.Args[0], 0)
		case "log1p":
			return crosses(n.Args[0], -1)
		case "min", "max":
			return [][2]*expr.Node{{n.Args[0], n.Args[1]}}
		case "clamp":
			return slices.DeleteFunc([][2]*expr.Node{{n.Args[0], n.Args[1]}, {n.Args[0], n.Args[2]}},
				func(pair [2]*expr.Node) bool { return math.IsInf(pair[1].Value, 0) })
		}
	}
	return nil
}

// meetings returns the inputs at which f and g cross, or touch as (x − 1)² touches 0.
func meetings(f, g ogive.Func, x []float64) []float64 {
	gap, slopeGap := difference(Values, f, g), difference(Derivatives, f, g)
	found := signChanges(gap, x)
	for _, at := range signChanges(slopeGap, x) {
		nearby := 0x1p-10 * max(math.Abs(at), 0x1p-10)
		if y := gap([]float64{at - nearby, at, at + nearby}); math.Abs(y[1]) < 1e-9*min(math.Abs(y[0]), math.Abs(y[2])) {
			found = append(found, at)
		}
	}
	return found
}

// difference returns the curve of(f) − of(g). A difference that is only rounding
// error counts as 0, or softplus(x) would seem to cross x again and again.
func difference(of func(ogive.Func, []float64) []float64, f, g ogive.Func) curve {
	return func(x []float64) []float64 {
		a, b := of(f, x), of(g, x)
		for i := range a {
			if a[i] -= b[i]; math.Abs(a[i]) < 0x1p-49*math.Abs(b[i]) {
				a[i] = 0
			}
		}
		return a
	}
}

// signChanges finds where c changes sign between neighbours in x. If there are
// more than [MaxBreaks] such places, it takes those nearest to 0.
func signChanges(c curve, x []float64) []float64 {
	type bracket struct{ negative, positive float64 }
	var brackets []bracket
	y, last := c(x), -1 // last is the latest input with a sign
	for i := range x {
		switch {
		case math.IsNaN(y[i]):
			last = -1
			continue
		case y[i] == 0:
			continue
		case last >= 0 && y[last] < 0 && y[i] > 0:
			brackets = append(brackets, bracket{x[last], x[i]})
		case last >= 0 && y[last] > 0 && y[i] < 0:
			brackets = append(brackets, bracket{x[i], x[last]})
		}
		last = i
	}
	if len(brackets) == 0 {
		return nil
	}
	brackets = NearestToZero(brackets, MaxBreaks, func(b bracket) float64 { return math.Abs(b.negative) })

	middles := make([]float64, len(brackets))
	for range 60 { // bisect all the brackets together
		for i, b := range brackets {
			middles[i] = (b.negative + b.positive) / 2
		}
		for i, height := range c(middles) {
			switch {
			case height < 0:
				brackets[i].negative = middles[i]
			case height > 0:
				brackets[i].positive = middles[i]
			default: // a root, or a pole
				brackets[i] = bracket{middles[i], middles[i]}
			}
		}
	}
	for i, at := range middles { // prefer 0.3 to 0.30000000000000004
		if round := math.Round(at*1e9) / 1e9; math.Abs(round-at) <= 0x1p-47*math.Abs(at) {
			middles[i] = round
		}
	}
	return middles
}
