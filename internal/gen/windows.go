package main

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/formula"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// addWindows adds the microkernels of convolutions. An instruction set has the tiles whose sums fit its registers.
func (s *kernelSet) addWindows() {
	const (
		mostVectors, mostPortableRows = 4, 6
		mostRows                      = 8 // each takes a general register
	)
	for vectors := 1; vectors <= mostVectors; vectors++ {
		t := table{
			name: fmt.Sprint("WindowOf", vectors, "Vectors"), doc: "holds the forms of decl.Window, by the count of rows less one",
			family: "convolution", goType: fmt.Sprintf("[%d][isa.Count]func(%s)", mostRows, decl.Window{}.Signature()),
		}
		for rows := 1; rows <= mostRows; rows++ {
			e := entry{name: fmt.Sprint("Window", rows, "By", vectors), function: decl.Window{Rows: rows, Vectors: vectors}}
			switch registers := (rows+1)*vectors + 1; { // for the sums, a row of b and an element of a
			case registers > 32:
				continue
			case registers > 16 || vectors == mostVectors:
				e.targets = roomyTargets
			case vectors > 1 || rows > mostPortableRows:
				e.targets = vectorTargets
			}
			t.entries = append(t.entries, e)
		}
		s.tables = append(s.tables, t)
	}
}

func (s *kernelSet) addPoolings() {
	for _, k := range formula.Poolings {
		t := table{name: "formsOf" + k.Name, family: "pooling", entries: []entry{{name: k.Name, function: k}}}
		s.tables = append(s.tables, t)
		s.dispatchers = append(s.dispatchers, dispatcher{name: k.Name, doc: k.Doc, forms: []form{{ir.Float32, t.name, k.Signature()}}})
	}
}
