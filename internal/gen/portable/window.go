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

func (w *writer) poolingBody(k decl.Pooling) {
	w.lane = ir.Float32
	// Any node that the step does not make can stand for a Go variable.
	variable := func(text string) ir.Expr {
		v := ir.Make(ir.Node{Op: ir.FirstMachineOp, N: len(w.values)})
		w.define(v, value{text: text})
		return v
	}
	elementsAt := func(tap string) (elements []ir.Expr, number ir.Expr) {
		for _, name := range k.Inputs {
			elements = append(elements, variable(name+"[window*srcStride+channel+"+tap+".Offset>>2]"))
		}
		number = ir.Param(len(w.values))
		w.values[number] = value{text: tap + ".Number"}
		return elements, number
	}
	w.line("for window := range windows {\nfor channel := range channels {")
	var states []ir.Expr
	for _, start := range k.Start(elementsAt("taps[0]")) {
		states = append(states, variable(w.number(start)))
	}
	w.line("for _, tap := range taps[1:] {")
	var names, values []string
	elements, number := elementsAt("tap")
	for i, next := range k.Step(states, elements, number) {
		names, values = append(names, w.number(states[i])), append(values, w.number(next))
	}
	w.line("%s = %s\n}", strings.Join(names, ", "), strings.Join(values, ", "))
	for i, name := range k.Outputs {
		if k.Scaled {
			names[i] += " * scale"
		}
		w.line("%s[window*dstStride+channel] = %s", name, names[i])
	}
	w.line("}\n}")
}
