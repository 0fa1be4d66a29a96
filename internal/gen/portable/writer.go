// Package portable turns expressions into plain Go.
//
// Formulas get no branch that depends on the data. Every product is converted
// explicitly, which stops the compiler from fusing it with a sum, so results are
// the same on every architecture.
package portable

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// target returns the target for the roots. float32 results that need more than
// single operations are computed in float64, which makes up for the lack of FMA.
func target(result ir.Format, roots ...ir.Expr) ir.Target {
	t := ir.Target{Result: result, Lane: result, Lookup: 64}
	if ir.Any(func(e ir.Expr) bool {
		n := e.Node()
		return n.Op == ir.OpMulAdd || n.Op == ir.OpCall && len(n.Operands()) > 0
	}, roots...) {
		t.Lane = ir.Float64
	}
	return t
}

// A File collects the tables that its functions share.
type File struct {
	Prefix string // of the tables' names
	tables []*ir.Table
}

func (f *File) table(t *ir.Table) string {
	i := 0
	for i < len(f.tables) && f.tables[i] != t {
		i++
	}
	if i == len(f.tables) {
		f.tables = append(f.tables, t)
	}
	return fmt.Sprint(f.Prefix, "Table", i)
}

// Tables returns the declarations of the tables.
func (f *File) Tables() string {
	var b strings.Builder
	for _, t := range f.tables {
		fmt.Fprintf(&b, "\n// %s\nvar %s = [%d]float64{", t.Name, f.table(t), len(t.Values))
		for i, v := range t.Values {
			if i%4 == 0 {
				b.WriteByte('\n')
			}
			fmt.Fprintf(&b, "%v, ", v)
		}
		b.WriteString("\n}\n")
	}
	return b.String()
}

// A value is a Go operand that holds a lane, as a number or as its bits.
type value struct {
	text   string
	isBits bool
}

// A writer writes the statements of one function.
type writer struct {
	strings.Builder
	file   *File
	lane   ir.Format
	values map[ir.Expr]value
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.Builder, format+"\n", args...) }

func (w *writer) width() int { return 8 * w.lane.Size() }

// cast converts a number between formats.
func cast(text string, from, to ir.Format) string {
	if from == to {
		return text
	}
	return to.GoType() + "(" + text + ")"
}

// number returns the Go expression for v as a number.
func (v value) number(lane ir.Format) string {
	if v.isBits {
		return fmt.Sprintf("math.Float%dfrombits(%s)", 8*lane.Size(), v.text)
	}
	return v.text
}

func (w *writer) number(e ir.Expr) string { return w.compute(e).number(w.lane) }

func (w *writer) bits(e ir.Expr) string {
	if n := e.Node(); n.Op == ir.OpConst {
		return fmt.Sprintf("%#x", w.lane.Encode(n.Number()))
	}
	v := w.compute(e)
	if v.isBits {
		return v.text
	}
	return fmt.Sprintf("math.Float%dbits(%s)", w.width(), v.text)
}

// define gives e a variable of its own.
func (w *writer) define(e ir.Expr, v value) value {
	name := fmt.Sprint("v", len(w.values))
	w.line("%s := %s", name, v.text)
	w.values[e] = value{name, v.isBits}
	return w.values[e]
}

var (
	numberOps = map[ir.Op]string{
		ir.OpAdd: "%[1]s + %[2]s", ir.OpSub: "%[1]s - %[2]s", ir.OpMul: "T(%[1]s * %[2]s)", ir.OpDiv: "%[1]s / %[2]s",
		ir.OpMulAdd: "T(%[1]s * %[2]s) + %[3]s", ir.OpNegMulAdd: "%[3]s - T(%[1]s * %[2]s)",
		ir.OpSqrt: "T(math.Sqrt(float64(%s)))", ir.OpAtLeast: "max(%s, %s)", ir.OpAtMost: "min(%s, %s)",
		ir.OpLess: "%s < %s", ir.OpLessEq: "%s <= %s", ir.OpEqual: "%s == %s",
	}
	bitOps = map[ir.Op]string{ir.OpAnd: "&", ir.OpOr: "|", ir.OpXor: "^", ir.OpIntAdd: "+", ir.OpIntSub: "-"}
)

// compute writes the statements for e, unless they are written already.
func (w *writer) compute(e ir.Expr) value {
	if v, ok := w.values[e]; ok {
		return v
	}
	n := e.Node()
	a, b, c := n.Args[0], n.Args[1], n.Args[2]
	choose := func(then, otherwise string) value {
		return w.define(e, value{fmt.Sprintf("choose[uint%d](%s, %s, %s)", w.width(), w.compute(a).text, then, otherwise), true})
	}
	switch n.Op {
	case ir.OpConst:
		if x := n.Number(); !math.IsInf(x, 0) {
			return value{text: strconv.FormatFloat(x, 'g', -1, 64)}
		}
		return value{w.bits(e), true}
	case ir.OpPattern:
		return value{fmt.Sprintf("%#x", n.Bits), true}
	case ir.OpAtLeast, ir.OpAtMost:
		// The built-in min and max are slow on amd64, because they handle NaN and −0.
		if bound := b.Node(); bound.Op == ir.OpConst && (bound.Number() == 0 || bound.Number() < 0 == (n.Op == ir.OpAtLeast)) {
			side := map[ir.Op]float64{ir.OpAtLeast: -1, ir.OpAtMost: 1}[n.Op]
			return w.define(e, value{fmt.Sprintf("saturate[uint%d](%s, %#x, %#x, %s)", w.width(), w.bits(a),
				w.lane.Encode(math.Copysign(bound.Number(), side)), w.lane.Encode(math.Inf(int(side))), w.bits(b)), true})
		}
		if n.Op == ir.OpAtLeast && a == ir.Input(0) && ir.Contains(a, b) {
			return w.compute(ir.If(ir.Less(a, b), b, a)) // the built-in max would lengthen an already long chain
		}
	case ir.OpSelect:
		return choose(w.bits(b), w.bits(c))
	case ir.OpZeroIf:
		return choose("0", w.bits(b))
	case ir.OpZeroUnless:
		return choose(w.bits(b), "0")
	case ir.OpShiftLeft:
		return w.define(e, value{fmt.Sprintf("%s << %d", w.bits(a), n.N), true})
	case ir.OpShiftRight:
		return w.define(e, value{fmt.Sprintf("%s >> %d", w.bits(a), n.N), true})
	case ir.OpLookup:
		t := n.Ref.(*ir.Table)
		return w.define(e, value{text: fmt.Sprintf("%s[%s&%d]", w.file.table(t), w.bits(a), len(t.Values)-1)})
	}
	if op, ok := bitOps[n.Op]; ok {
		return w.define(e, value{w.bits(a) + " " + op + " " + w.bits(b), true})
	}
	if n.Op == ir.OpEqual && a == b {
		return w.define(e, value{text: "isNumber(" + w.number(a) + ")"})
	}
	var args []any
	for _, arg := range n.Operands() {
		args = append(args, w.number(arg))
	}
	return w.define(e, value{text: fmt.Sprintf(strings.ReplaceAll(numberOps[n.Op], "T", w.lane.GoType()), args...)})
}

// hoist computes the parts of the roots that depend on parameters alone, ahead of the loop that follows.
func (w *writer) hoist(roots []ir.Expr) {
	for _, e := range ir.Invariants(roots...) {
		w.compute(e)
	}
}
