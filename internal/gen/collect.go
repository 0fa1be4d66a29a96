package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/formula"
	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/vector"
)

// A table is a variable of package kernel that holds generated functions. The last index picks the instruction set.
type table struct {
	name, doc string
	family    string // the prefix of the files that hold the functions
	goType    string // if it is a struct or an array of arrays
	entries   []entry
}

// An entry of a table is one function, written for each instruction set.
type entry struct {
	key      string // the field or index in the table's literal, if it has any
	name     string // follows the name of the instruction set
	function decl.Function
	targets  targets
}

// targets says which instruction sets have a function. On the others the engine does its work in several passes.
type targets int

const (
	allTargets          targets = iota
	vectorTargets               // all but portable Go
	fusingTargets               // see vector.ISA.Fuse
	maskingTargets              // see vector.ISA.CanMask
	broadcastingTargets         // see vector.ISA.Broadcasts
	roomyTargets                // those with 32 vector registers
)

func (t targets) include(isa *vector.ISA) bool {
	return (t != fusingTargets || isa.Fuse) && (t != maskingTargets || isa.CanMask) && (t != broadcastingTargets || isa.Broadcasts) &&
		(t != roomyTargets || isa.Vectors >= 32)
}

func targetsOf(k decl.Kernel) targets {
	switch {
	case slices.Contains(k.Layouts, decl.TinyRows):
		return maskingTargets
	case k.VectorOnly:
		return vectorTargets
	}
	return allTargets
}

var formatNames = [...]string{ir.Float32: "F32", ir.Float64: "F64", ir.Float16: "F16", ir.BFloat16: "BF16"}

// A kernelSet is everything that goes into package kernel.
type kernelSet struct {
	tables      []table
	dispatchers []dispatcher
	names       map[ir.Expr]string // of the activations' tables, by what they store, so that equal formulas share one
	pairs       map[string]pair    // by activation, for any parameters
	tuned       map[string]pair    // by activation, for its default parameters
}

// A pair names the tables of an activation.
type pair struct{ forward, backward string }

func (p pair) String() string {
	return "kernelPair{&kernel." + p.forward + ", &kernel." + p.backward + "}"
}

func collectKernels() *kernelSet {
	s := &kernelSet{names: map[ir.Expr]string{}, pairs: map[string]pair{}, tuned: map[string]pair{}}
	for _, a := range formula.Catalogue {
		if a.Formula != nil {
			s.pairs[a.Name] = s.addActivation(a, a.GoName, a.Formula)
		}
		if a.SpecialiseDefaults {
			p := presets(a)
			s.tuned[a.Name] = s.addActivation(a, a.GoName+"Default", func(x, _, _ ir.Expr) (value, derivative ir.Expr) {
				return a.Formula(x, ir.Of(p[0]), ir.Of(p[1]))
			})
		}
	}
	for _, family := range formula.Families {
		for _, k := range family.Kernels {
			s.addDeclared(family.Name, k)
		}
	}
	s.addInterpreter()
	s.addProducts()
	s.addWindows()
	s.addPoolings()
	return s
}

// presets returns the default values of a's parameters.
func presets(a formula.Activation) (values [2]float64) {
	for i, p := range a.Params {
		values[i] = p.Default
	}
	return values
}

// function returns the form of k for one format and, if k is a pass, one layout.
func function(k decl.Kernel, format ir.Format, layout decl.Layout) decl.Function {
	if len(k.Layouts) == 0 {
		return decl.Elementwise{Body: k.Body(format), Streams: k.Streams}
	}
	return decl.Pass{Body: k.Body(format), Layout: layout}
}

// addDeclared adds a table for each format of k, and the function that picks from them.
func (s *kernelSet) addDeclared(family string, k decl.Kernel) {
	d := dispatcher{name: k.Name, doc: k.Doc, layouts: len(k.Layouts)}
	for _, format := range k.Formats {
		suffix := formatNames[format]
		if len(k.Formats) == 1 {
			suffix = ""
		}
		t := table{name: "formsOf" + k.Name + suffix, family: family}
		if len(k.Layouts) < 2 {
			t.entries = []entry{{name: k.Name + suffix, function: function(k, format, append(k.Layouts, 0)[0]), targets: targetsOf(k)}}
		} else {
			for _, layout := range k.Layouts {
				t.entries = append(t.entries, entry{key: layout.String(), name: k.Name + layout.String() + suffix, function: function(k, format, layout), targets: targetsOf(k)})
			}
			t.goType = "[...][isa.Count]func(" + t.entries[0].function.Signature().String() + ")"
		}
		s.tables, d.forms = append(s.tables, t), append(d.forms, form{format, t.name, t.entries[0].function.Signature()})
	}
	s.dispatchers = append(s.dispatchers, d)
}

func (s *kernelSet) addProducts() {
	addTile := func(name, doc string, k decl.Tile) {
		t := table{name: name + "Tile", goType: "Tile[" + k.Stored.GoType() + "]", doc: doc, family: "product"}
		for k.Rows = 1; k.Rows <= decl.TileRows; k.Rows++ {
			t.entries = append(t.entries, entry{name: fmt.Sprint(t.name, "Rows", k.Rows), function: k})
		}
		s.tables = append(s.tables, t)
	}
	addFloat32Tiles := func(name, doc string, columns int) {
		k := decl.Tile{Columns: columns, Stored: ir.Float32, Weights: []ir.Expr{ir.Input(0)}}
		addTile(name, doc, k)
		k.Transposed = true
		addTile("Transposed"+name, "is "+name+"Tile for an a that lies column by column, aStride apart", k)
	}
	addFloat32Tiles("Float32", "multiplies by float32 weights", decl.TileColumns)
	addFloat32Tiles("Medium", "is Float32Tile for twice NarrowColumns at a time", 2*decl.NarrowColumns)
	addFloat32Tiles("Narrow", "is Float32Tile for NarrowColumns at a time", decl.NarrowColumns)
	addTile("Float16", "multiplies by Float16 weights", decl.Tile{Columns: decl.TileColumns, Stored: ir.Float16, Weights: []ir.Expr{ir.Input(0)}})
	addTile("Pair", "multiplies by BFloat16 weights, two rows of which share each row of b",
		decl.Tile{Columns: decl.TileColumns, Stored: ir.Float32, Weights: ir.Unpair(ir.Input(0))})

	add := func(name, doc string, f decl.Function) {
		t := table{name: "formsOf" + name, family: "product", entries: []entry{{name: name, function: f}}}
		s.tables = append(s.tables, t)
		s.dispatchers = append(s.dispatchers, dispatcher{name: name, doc: doc, forms: []form{{ir.Float32, t.name, f.Signature()}}})
	}
	add("Transpose", "writes the columns of x as the rows of dst. Square must divide rows and columns", decl.Transpose{})
	add("Peak", "multiplies and adds as fast as a core can, and leaves a result in dst[0]", decl.Peak{})
}

func (s *kernelSet) addActivation(a formula.Activation, name string, f formula.Formula) pair {
	value := func(x, p, q ir.Expr) ir.Expr { v, _ := f(x, p, q); return v }
	derivative := func(x, p, q ir.Expr) ir.Expr { _, d := f(x, p, q); return d }
	forward, gated, backward := decl.Activation(value, false), decl.Activation(value, true), decl.Activation(derivative, true)

	form := func(k decl.Kernel, format ir.Format, t targets) entry {
		return entry{key: strings.ToLower(formatNames[format]), name: formatNames[format], function: function(k, format, 0), targets: t}
	}
	gatedForm := func(t targets) entry { return entry{"gated", "Gated", function(gated, ir.Float32, 0), t} }
	fusedForward, fusedBackward := []entry{gatedForm(fusingTargets), form(forward, ir.BFloat16, fusingTargets), form(forward, ir.Float16, fusingTargets)}, []entry(nil)
	if a.Family == "linear" {
		// These are so short that separate passes to convert or multiply would be most of their time.
		fusedForward = []entry{form(forward, ir.BFloat16, vectorTargets), form(forward, ir.Float16, vectorTargets), gatedForm(vectorTargets)}
		fusedBackward = []entry{form(backward, ir.BFloat16, vectorTargets), form(backward, ir.Float16, vectorTargets)}
	}

	// add returns the name of the table for k: the given one, or an earlier one that computes the same.
	add := func(name, doc string, k decl.Kernel, fused []entry) string {
		stored := k.Body(ir.Float32).Roots()[0]
		if earlier, ok := s.names[stored]; ok {
			return earlier
		}
		s.names[stored] = name
		entries := append([]entry{form(k, ir.Float32, allTargets), form(k, ir.Float64, allTargets)}, fused...)
		for i := range entries {
			entries[i].name = name + entries[i].name
		}
		s.tables = append(s.tables, table{name: name, doc: doc, family: a.Family, goType: "Activation", entries: entries})
		return name
	}
	return pair{
		add(name, "stores the value of "+a.Name, forward, fusedForward),
		add(name+"Backward", "stores factor times the derivative of "+a.Name, backward, fusedBackward),
	}
}
