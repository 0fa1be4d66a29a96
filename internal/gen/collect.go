package main

import (
	"fmt"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/formula"
	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/plan"
	"github.com/ogive-go/ogive/internal/gen/vector"
)

// A variable of package kernel gathers the forms of one computation.
type variable struct {
	name, goType, doc, family string
	fields                    string // other than those of the forms
	forms                     []form
}

// A form is one kernel, to be written for every instruction set.
type form struct {
	field  string // of the variable; forms that share one are an array
	suffix string // of the functions' names
	kernel plan.Kernel
	reach  reach
}

// A reach says which instruction sets have a form. The others do its work in several passes.
type reach int

const (
	everywhere reach = iota
	vectorsOnly
	fusingOnly // see vector.ISA
	nowhere
)

func (r reach) includes(isa *vector.ISA) bool { return r <= vectorsOnly || r == fusingOnly && isa.Fuse }

var formatNames = [...]string{ir.Float32: "F32", ir.Float64: "F64", ir.Float16: "F16", ir.BFloat16: "BF16"}

func newForm(suffix string, k plan.Kernel, r reach) form {
	return form{strings.ToLower(suffix), suffix, k, r}
}

func (v variable) function(f form, isa string) string {
	return strings.ToLower(isa) + v.name + f.suffix
}

type kernelSet struct {
	variables []variable
	maps      map[plan.Map]string // names, so that equal formulas share a kernel
	pairs     map[string]pair     // by activation
	tuned     map[string]pair
}

type pair struct{ forward, backward string }

func (p pair) String() string {
	return "kernelPair{&kernel." + p.forward + ", &kernel." + p.backward + "}"
}

func collectKernels() *kernelSet {
	s := &kernelSet{maps: map[plan.Map]string{}, pairs: map[string]pair{}, tuned: map[string]pair{}}
	for _, a := range formula.Catalogue {
		if a.Formula != nil {
			s.pairs[a.Name] = s.addActivation(a, a.GoName, ir.Param(0), ir.Param(1))
		}
		if a.SpecialiseDefaults {
			p := presets(a)
			s.tuned[a.Name] = s.addActivation(a, a.GoName+"Preset", ir.Of(p[0]), ir.Of(p[1]))
		}
	}
	for _, o := range formula.Operations() {
		k := plan.Map{Value: o.Output}
		var fused []form
		if o.Halves {
			fused = halfForms(k)
		}
		s.addMap(o.Name, o.Doc, "operations", k, fused)
	}
	for _, p := range formula.Passes() {
		v := variable{name: p.Name, goType: "Pass", doc: p.Doc, family: p.Family, fields: passFields(p)}
		add := func(format ir.Format, r reach) {
			for layout, name := range plan.LayoutNames {
				f := newForm(formatNames[format], plan.Lines{Pass: p, Format: format, Layout: plan.Layout(layout)}, r)
				f.suffix = name + f.suffix
				if p.Float32Rows && plan.Layout(layout) == plan.Columns {
					f.reach = nowhere
				}
				v.forms = append(v.forms, f)
			}
		}
		add(ir.Float32, everywhere)
		if !p.Float32Rows {
			add(ir.Float64, everywhere)
		}
		if p.Halves {
			add(ir.BFloat16, vectorsOnly)
			add(ir.Float16, vectorsOnly)
		}
		s.variables = append(s.variables, v)
	}
	for _, c := range formula.Conversions() {
		s.addSingle(c.Name, c.Doc, "convert", plan.Conversion{Conversion: c})
	}
	s.addProducts()
	return s
}

func (s *kernelSet) addProducts() {
	addTile := func(name, doc string, columns int, stored ir.Format, weights ...ir.Expr) {
		v := variable{name: name + "Tile", goType: "Tile[" + stored.GoType() + "]", doc: doc, family: "product"}
		for rows := 1; rows <= plan.TileRows; rows++ {
			v.forms = append(v.forms, form{"byRows", fmt.Sprint("Rows", rows), plan.Tile{Rows: rows, Columns: columns, Stored: stored, Weights: weights}, everywhere})
		}
		s.variables = append(s.variables, v)
	}
	w := ir.Input(0)
	addTile("Float32", "multiplies by float32 weights", plan.TileColumns, ir.Float32, w)
	addTile("Narrow", "is Float32Tile, NarrowColumns at a time", plan.NarrowColumns, ir.Float32, w)
	addTile("Float16", "multiplies by Float16 weights", plan.TileColumns, ir.Float16, w)
	addTile("Pair", "multiplies by BFloat16 weights, of which two rows share each row of b", plan.TileColumns, ir.Float32, formula.Unpair(w)...)
	s.addSingle("Transpose", "swaps rows and columns", "product", plan.Transposition{})
	s.addSingle("Peak", "shows how fast a core can multiply and add", "product", plan.Peak{})
}

func (s *kernelSet) addSingle(name, doc, family string, k plan.Kernel) {
	s.variables = append(s.variables, variable{
		name: name, goType: "Single[" + k.GoType() + "]", doc: doc, family: family, forms: []form{{field: "forms", kernel: k}},
	})
}

func passFields(p formula.Pass) string {
	names := [...]string{"Unchanged", "Unchanged", "Unchanged"}
	for _, r := range p.Reductions {
		names[r.Statistic] = "Summed"
		if r.Kind == formula.Maximum {
			names[r.Statistic] = "Greatest"
		}
	}
	return fmt.Sprintf("Stores: %t,\nMerges: [...]Merge{%s},\n", p.Output.Exists(), strings.Join(names[:], ", "))
}

func presets(a formula.Activation) (values [2]float64) {
	for i, p := range a.Params {
		values[i] = p.Default
	}
	return values
}

func (s *kernelSet) addActivation(a formula.Activation, name string, p, q ir.Expr) pair {
	value, derivative := a.Formula(ir.Input(0), p, q)
	forward, backward, gated := plan.Map{Value: value}, plan.Map{Value: derivative, TimesY: true}, plan.Map{Value: value, TimesY: true}
	fusedForward, fusedBackward := []form{newForm("Gated", gated, fusingOnly), mapForm(forward, ir.BFloat16, fusingOnly)}, []form(nil)
	if a.Family == "linear" {
		// These are short, and further passes would be most of their time.
		fusedForward, fusedBackward = append(halfForms(forward), newForm("Gated", gated, vectorsOnly)), halfForms(backward)
	}
	return pair{
		s.addMap(name, "stores the value of "+a.Name, a.Family, forward, fusedForward),
		s.addMap(name+"Backward", "stores y times the derivative of "+a.Name, a.Family, backward, fusedBackward),
	}
}

func mapForm(k plan.Map, format ir.Format, r reach) form {
	k.Format = format
	return newForm(formatNames[format], k, r)
}

func halfForms(k plan.Map) []form {
	return []form{mapForm(k, ir.BFloat16, vectorsOnly), mapForm(k, ir.Float16, vectorsOnly)}
}

// addMap returns the name of the variable that computes k: name, or an earlier one.
func (s *kernelSet) addMap(name, doc, family string, k plan.Map, fused []form) string {
	if earlier, ok := s.maps[k]; ok {
		return earlier
	}
	s.maps[k] = name
	forms := append([]form{mapForm(k, ir.Float32, everywhere), mapForm(k, ir.Float64, everywhere)}, fused...)
	s.variables = append(s.variables, variable{name: name, goType: "Map", doc: doc, family: family, forms: forms})
	return name
}
