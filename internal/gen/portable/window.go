package portable

import (
	"strings"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// windowBody writes a convolution's microkernel, two columns at a time. It starts
// with the last columns, so that the later of two rows that overlap wins.
func (w *writer) windowBody(k decl.Window) {
	const width, columns = 2, decl.PortableWindowLanes
	eachSum := func(format string) {
		for i := range k.Rows {
			for j := width - 1; j >= 0; j-- {
				w.line(format, i, j)
			}
		}
	}
	w.line("for row := 0; row < tiles*%d; row += %[1]d {", k.Rows)
	for i := range k.Rows {
		w.line("a%d := aRows[row+%[1]d] >> 2", i)
	}
	w.line("for column := %d; column >= 0; column -= %d {", columns-width, width)
	eachSum("var sum%d%d float32")
	w.line("for k, term := range terms {\ny := (*[%d]float32)(b[k*%d+column:])", width, columns)
	for i := range k.Rows {
		w.line("x%d := a[a%[1]d+term>>2]", i)
	}
	eachSum("sum%d%d += float32(x%[1]d * y[%[2]d])")
	w.line("}")
	eachSum("dst[dstRows[row+%d]>>2+column+%d] = sum%[1]d%[2]d + addend[(row+%[1]d)*addendStride+column+%[2]d]")
	w.line("}\n}")
}

// poolingBody keeps the states in the outputs, and goes along the channels for each tap.
func (w *writer) poolingBody(k decl.Pooling) {
	w.lane = ir.Float32
	// Any node that the kernel does not make can stand for a Go operand.
	operand := func(text string) ir.Expr {
		e := ir.Make(ir.Node{Op: ir.FirstMachineOp, N: len(w.values)})
		w.values[e] = value{text: text}
		return e
	}
	var targets []string
	var states []ir.Expr
	takeIn := func(offset string, update func(elements []ir.Expr, number ir.Expr) []ir.Expr) {
		var elements []ir.Expr
		for _, name := range k.Inputs {
			w.line("%s := %[1]s[window*srcStride%s:][:channels]", name, offset)
			elements = append(elements, operand(name+"[i]"))
		}
		w.line("for i := range channels {")
		var values []string
		for _, next := range update(elements, operand("tap.Number")) {
			values = append(values, w.number(next))
		}
		w.line("%s = %s\n}", strings.Join(targets, ", "), strings.Join(values, ", "))
	}

	w.line("for window := range windows {")
	if k.Spread != nil {
		w.line("for _, tap := range taps {\n%s := %[1]s[window*dstStride+tap.Offset>>2:][:channels]", k.Outputs[0])
		targets = []string{k.Outputs[0] + "[i]"}
		takeIn("", func(elements []ir.Expr, number ir.Expr) []ir.Expr {
			if k.Scaled {
				elements[0] = ir.Mul(elements[0], operand("scale"))
			}
			return []ir.Expr{k.Spread(elements, number)}
		})
		w.line("}\n}")
		return
	}
	const atTap = "+tap.Offset>>2"
	for _, name := range k.Outputs {
		w.line("%s := %[1]s[window*dstStride:][:channels]", name)
		targets, states = append(targets, name+"[i]"), append(states, operand(name+"[i]"))
	}
	w.line("for _, tap := range taps[:1] {")
	takeIn(atTap, k.Start)
	w.line("}\nfor _, tap := range taps[1:] {")
	takeIn(atTap, func(elements []ir.Expr, number ir.Expr) []ir.Expr { return k.Step(states, elements, number) })
	w.line("}")
	if k.Scaled {
		w.line("for i := range channels {\n%s *= scale\n}", targets[0])
	}
	w.line("}")
}
