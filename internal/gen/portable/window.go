package portable

import "github.com/ogive-go/ogive/internal/gen/decl"

// windowBody writes a convolution's microkernel for one line, two columns at a time.
func (w *writer) windowBody(k decl.Window) {
	const width = 2
	eachSum := func(format string) {
		for i := range k.Rows {
			for j := range width {
				w.line(format, i, j)
			}
		}
	}
	w.line("for column := 0; column < %d; column += %d {", k.Columns, width)
	if k.Transposed {
		eachSum("var sum%d%d float32")
		w.line("for run := range runs {\nfor k := range depth {")
		w.line("x, y := (*[%d]float32)(a[run*aRunStride+k*aStride:]), (*[%d]float32)(b[(run*depth+k)*bStride+column:])", k.Rows, width)
		eachSum("sum%d%d += float32(x[%[1]d] * y[%[2]d])")
		w.line("}\n}")
		eachSum("dst[%d*dstStride+column+%d] += sum%[1]d%[2]d")
	} else {
		eachSum("sum%d%d := bias[column+%[2]d]")
		w.line("for run := range runs {")
		for i := range k.Rows {
			w.line("a%d := a[run*aRunStride+%[1]d*aStride:][:depth]", i)
		}
		w.line("for k := range a0 {\ny := (*[%d]float32)(b[(run*depth+k)*%d+column:])", width, k.Columns)
		eachSum("sum%d%d += float32(a%[1]d[k] * y[%[2]d])")
		w.line("}\n}")
		eachSum("dst[%d*dstStride+column+%d] = sum%[1]d%[2]d")
	}
	w.line("}")
}
