package main

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/gen/decl"
)

// addWindows adds the microkernels of convolutions. Every instruction set has those of up to
// TileRows×NarrowColumns sums. The larger ones need the registers of AVX-512.
func (s *kernelSet) addWindows() {
	add := func(name, doc string, k decl.Window, mostRows int) {
		t := table{name: name, doc: doc, family: "convolution", goType: fmt.Sprintf("[%d][isa.Count]func(%s)", mostRows, k.Signature())}
		for k.Rows = 1; k.Rows <= mostRows; k.Rows++ {
			e := entry{name: fmt.Sprint(name, "Rows", k.Rows), function: k}
			if k.Lines > 1 || k.Rows > decl.TileRows || k.Columns > decl.NarrowColumns {
				e.targets = wideTargets
			}
			t.entries = append(t.entries, e)
		}
		s.tables = append(s.tables, t)
	}
	for _, columns := range []int{decl.NarrowColumns, 2 * decl.NarrowColumns} {
		of := func(what string) string {
			return fmt.Sprintf("computes %d channels of %s, by the count of rows less one. See decl.Window", columns, what)
		}
		if columns == decl.NarrowColumns {
			add(fmt.Sprint("WindowLine", columns), of("some pixels of a line"), decl.Window{Lines: 1, Columns: columns}, decl.TileRows)
		}
		const mostPixels = 7 // which take every general register, and divide the usual widths of images
		add(fmt.Sprint("WindowTwoLines", columns), of("some pixels of two lines"), decl.Window{Lines: 2, Columns: columns}, mostPixels)
		add(fmt.Sprint("WindowGradient", columns), of("the gradient of some weights"), decl.Window{Lines: 1, Columns: columns, Transposed: true}, 2*decl.TileRows)
	}
}
