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
	add := func(name string, k decl.Window) {
		t := table{
			name: "WindowOf" + name, doc: "holds a form of decl.Window for each count of rows", family: "convolution",
			goType: fmt.Sprintf("[%d][isa.Count]func(%s)", mostRows, k.Signature()),
		}
		for k.Rows = 1; k.Rows <= mostRows; k.Rows++ {
			e := entry{name: fmt.Sprint(t.name, "Rows", k.Rows), function: k}
			switch registers := (k.Rows+1)*k.Vectors + 1; { // for the sums, a row of b and an element of a
			case registers > 32:
				continue
			case k.Pairs:
				e.targets = broadcastingTargets
			case registers > 16 || k.Vectors == mostVectors:
				e.targets = roomyTargets
			case k.Vectors > 1 || k.Rows > mostPortableRows:
				e.targets = vectorTargets
			}
			t.entries = append(t.entries, e)
		}
		s.tables = append(s.tables, t)
	}
	for i, name := range [mostVectors]string{"OneVector", "TwoVectors", "ThreeVectors", "FourVectors"} {
		add(name, decl.Window{Vectors: i + 1})
	}
	add("Pairs", decl.Window{Vectors: 1, Pairs: true})
}

func (s *kernelSet) addPoolings() {
	for _, k := range formula.Poolings {
		t := table{name: "formsOf" + k.Name, family: "pooling", entries: []entry{{name: k.Name, function: k}}}
		s.tables = append(s.tables, t)
		s.dispatchers = append(s.dispatchers, dispatcher{name: k.Name, doc: k.Doc, forms: []form{{ir.Float32, t.name, k.Signature()}}})
	}
}
