package portable

import (
	"strings"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// Kernel returns the Go source of k.
func (f *File) Kernel(name string, k decl.Function) string {
	w := &writer{file: f, values: map[ir.Expr]value{}}
	w.line("func %s(%s) {", name, k.Signature())
	switch k := k.(type) {
	case decl.Elementwise:
		w.elementwiseBody(k)
	case decl.Pass:
		w.passBody(k)
	case decl.Tile:
		w.tileBody(k)
	case decl.Window:
		w.windowBody(k)
	case decl.Pooling:
		w.poolingBody(k)
	case decl.Transpose:
		w.transposeBody()
	case decl.Interpreter:
		w.interpreterBody(name, k)
	case decl.Peak:
		w.peakBody()
	}
	w.line("}")
	return w.String()
}

// lower picks the format to compute k in. It returns the stored values, without their factors, and then the terms of the reductions.
func (w *writer) lower(k *decl.Body) (roots []ir.Expr, t ir.Target) {
	roots = k.Roots()
	for i, s := range k.Stores {
		roots[i] = s.Value
	}
	t = target(k.Format.Lane(), roots...)
	if len(k.Reductions) > 0 && k.Reductions[0].Kind != decl.Maximum {
		t.Lane = ir.Float64 // a wider sum is cheaper than a compensated one
	}
	w.lane = t.Lane
	for i := range roots {
		roots[i] = ir.Lower(roots[i], t)
	}
	return roots, t
}

func (w *writer) elementwiseBody(k decl.Elementwise) {
	roots, _ := w.lower(k.Body)
	w.read(k.Args(decl.Scalar), "", roots)
	w.hoist(roots)

	data := k.Args(decl.Output, decl.Input)
	for _, a := range data[1:] {
		if a.Kind == decl.Output || ir.Contains(a.Value, k.Roots()...) {
			w.line("%s = %[1]s[:len(%s)]", a.Name, data[0].Name) // which removes the bounds checks
		}
	}
	w.line("for i := range %s {", data[0].Name)
	w.read(data, "[i]", roots)
	w.store(k.Body, roots)
	w.line("}")
}

// read loads those of args that the roots use. index is the Go text that follows each name.
func (w *writer) read(args decl.Signature, index string, roots []ir.Expr) {
	for _, a := range args {
		if ir.Contains(a.Value, roots...) {
			w.define(a.Value, widened(a.Name+index, a.Format, w.lane))
		}
	}
}

// widened returns an element in the format of the lanes.
func widened(element string, from, lane ir.Format) value {
	switch {
	case from == ir.BFloat16 && lane == ir.Float32:
		return value{"uint32(" + element + ") << 16", true}
	case from == ir.BFloat16:
		element = "math.Float32frombits(uint32(" + element + ") << 16)"
	case from == ir.Float16:
		element = "WidenFloat16(" + element + ")"
	}
	return value{text: cast(element, from.Lane(), lane)}
}

// store writes element i of every output, in one assignment since an output may be another's factor.
func (w *writer) store(k *decl.Body, roots []ir.Expr) {
	var targets, values []string
	for i, s := range k.Stores {
		targets, values = append(targets, s.Name+"[i]"), append(values, w.stored(k, s, roots[i]))
	}
	if len(targets) > 0 {
		w.line("%s = %s", strings.Join(targets, ", "), strings.Join(values, ", "))
	}
}

// stored returns the Go expression for a value in the format of its output.
func (w *writer) stored(k *decl.Body, s decl.Store, root ir.Expr) string {
	if s.Format == ir.BFloat16 && k.Format != ir.BFloat16 {
		return "uint16(" + w.bits(root) + " >> 16)" // see decl.Body.StoreAs
	}
	text := cast(w.number(root), w.lane, s.Format.Lane())
	for _, a := range k.Args(decl.Output, decl.Input) {
		if s.Factor.Exists() && a.Value == s.Factor {
			text += " * " + widened(a.Name+"[i]", a.Format, a.Format.Lane()).number(a.Format.Lane())
		}
	}
	switch s.Format {
	case ir.BFloat16:
		return "narrowBFloat16(" + text + ")"
	case ir.Float16:
		return "narrowFloat16(" + text + ")"
	}
	return text
}

func (w *writer) passBody(k decl.Pass) {
	roots, t := w.lower(k.Body)
	terms := roots[len(k.Stores):]
	w.read(k.Args(decl.Scalar), "", roots)

	w.line("for line := range lines {")
	w.read(k.Args(decl.PerLine, decl.Reduced), "[line]", roots)
	w.hoist(roots)
	states := make([][]ir.Expr, len(k.Reductions))
	for i, r := range k.Reductions {
		for range decl.StateSize(r.Kind, t) {
			// Any node that does not occur in the roots can stand for the Go variable.
			variable := ir.Make(ir.Node{Op: ir.FirstMachineOp, N: len(w.values)})
			w.define(variable, value{text: w.lane.GoType() + "(" + w.number(decl.Neutral(r.Kind)) + ")"})
			states[i] = append(states[i], variable)
		}
	}

	if k.Layout == decl.Columns {
		w.line("for i := line; i < length*stride; i += stride {")
	} else {
		w.line("for i, end := line*stride, line*stride+length; i < end; i++ {")
	}
	w.read(k.Args(decl.Output, decl.Input), "[i]", roots)
	w.read(k.Args(decl.PerColumn), "[i-end+length]", roots)
	w.store(k.Body, roots)
	for i, r := range k.Reductions {
		if r.Kind == decl.Maximum {
			// A new maximum is rare, so a branch costs less than waiting for max.
			w.line("if %s > %s {\n%[2]s = %[1]s\n}", w.number(terms[i]), w.number(states[i][0]))
			continue
		}
		var names, values []string
		for j, next := range decl.Advance(r.Kind, states[i], terms[i]) {
			names, values = append(names, w.number(states[i][j])), append(values, w.number(next))
		}
		w.line("%s = %s", strings.Join(names, ", "), strings.Join(values, ", "))
	}
	w.line("}")

	for i, r := range k.Reductions {
		w.line("%s[line] = %s", r.Name, cast(w.number(decl.Result(states[i])), w.lane, k.Format.Lane()))
	}
	w.line("}")
}
