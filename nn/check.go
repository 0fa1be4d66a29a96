package nn

import (
	"fmt"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/memory"
)

// rowsOf returns the number of rows in x, whose width is in. It panics unless dst has as
// many rows of width out, and either is x or lies apart from it.
func rowsOf(dst, x []float32, in, out int) int {
	rows := countRows(dst, x, in, out)
	memory.CheckOutput(memory.ExtentOf(dst), memory.ExtentOf(x))
	return rows
}

// sameRows is rowsOf for a layer that keeps the width.
func sameRows(dst, x []float32, width int) int { return rowsOf(dst, x, width, width) }

// countRows is rowsOf for two inputs, which may overlap.
func countRows(y, x []float32, in, out int) int {
	rows := len(x) / in
	if rows*in != len(x) {
		panic(fmt.Sprintf("ogive: %d elements are not whole rows of %d", len(x), in))
	}
	if int64(len(y)) != int64(rows)*int64(out) {
		panic(fmt.Sprintf("ogive: %d elements do not make %d rows of %d", len(y), rows, out))
	}
	return rows
}

// checkGradients checks the arguments of Backward, and returns the number of rows.
func checkGradients(dx, dy, x []float32, in, out int) int {
	rows := countRows(dy, x, in, out)
	if dx != nil {
		sameRows(dx, x, in)
		rowsOf(dx, dy, out, in)
	}
	return rows
}

func checkRange(name string, value, least, most float64) {
	if !(least <= value && value <= most) {
		panic(fmt.Sprintf("ogive: %s must be between %g and %g, but is %g", name, least, most, value))
	}
}

// sameSlice reports whether a and b are the same memory.
func sameSlice(a, b []float32) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// resized returns n elements with arbitrary contents, in the memory of s if they fit.
func resized(s []float32, n int) []float32 { return slices.Grow(s[:0], n)[:n] }
