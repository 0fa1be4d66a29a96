package portable

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// sumRegisters is how many sums the compiler can keep in registers on most machines.
const sumRegisters = 12

func (w *writer) tileBody(k decl.Tile) {
	width := k.Width(sumRegisters, 1)
	eachSum := func(format string) {
		for i := range k.Rows {
			for j := range width {
				w.line(format, i, j)
			}
		}
	}
	element := "a[k*aStride+%[1]d]"
	if !k.Transposed {
		element = "a%[1]d[k+%[3]d]"
		for i := range k.Rows {
			w.line("a%d := a[%[1]d*aStride:][:depth]", i)
		}
	}
	w.line("for column := 0; column < columns; column += %d {", width)
	eachSum("var sum%d%d float32")
	w.line("for k, at := 0, column; k < depth; k += %d {", len(k.Weights))
	w.line("x := (*[%d]%s)(b[at:])\nat += bStride", width, k.Stored.GoType())
	for term, weight := range k.Weights {
		if term > 0 {
			w.line("if k+%d == depth {\nbreak\n}", term)
		}
		for j := range width {
			clear(w.values)
			w.line("{\nconst i = %d", j)
			w.define(ir.Input(0), widened("x[i]", k.Stored, w.lane))
			w.line("weight := %s", w.number(weight))
			for i := range k.Rows {
				w.line("sum%d%d += float32("+element+" * weight)", i, j, term)
			}
			w.line("}")
		}
	}
	w.line("}")
	eachSum("dst[%d*dstStride+column+%d] = sum%[1]d%[2]d + addend[%[1]d*addendStride+column+%[2]d]")
	w.line("}")
}

func (w *writer) transposeBody() {
	w.line("for i := range rows {\nfor j, v := range x[i*xStride:][:columns] {\ndst[j*dstStride+i] = v\n}\n}")
}

func (w *writer) peakBody() {
	eachSum := func(format string) {
		for i := range decl.PeakChains {
			w.line(format, i)
		}
	}
	eachSum("sum%d := dst[0] + %[1]d")
	w.line("for range iterations * %d {", decl.PeakWork/decl.PeakChains)
	eachSum("sum%d = float32(sum%[1]d*0.5) + 1")
	w.line("}")
	eachSum("dst[0] += sum%d")
}
