package portable

import (
	"fmt"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/formula"
	"github.com/ogive-go/ogive/internal/gen/ir"
	"github.com/ogive-go/ogive/internal/gen/plan"
)

// Kernel returns the Go source of k.
func (f *File) Kernel(name string, k plan.Kernel) string {
	w := &writer{file: f, values: map[ir.Expr]value{}}
	w.line("func %s(%s) {", name, k.Signature())
	switch k := k.(type) {
	case plan.Map:
		w.mapBody(k)
	case plan.Conversion:
		w.conversionBody(k)
	case plan.Lines:
		w.linesBody(k)
	case plan.Tile:
		w.tileBody(k)
	case plan.Transposition:
		w.transpositionBody()
	case plan.Peak:
		w.peakBody()
	}
	w.line("}")
	return w.String()
}

func (w *writer) mapBody(k plan.Map) {
	t := target(k.Format, k.Value)
	w.lane = t.Lane
	root := ir.Lower(k.Value, t)
	w.hoist(k.Format, func(i int) string { return plan.ParamNames[i] }, root)

	product := ""
	w.line("x = x[:len(dst)]")
	if k.TimesY {
		product = " * y[i]"
	}
	if k.TimesY || ir.Contains(ir.Input(1), root) {
		w.line("y = y[:len(dst)]")
	}
	w.line("for i := range dst {")
	w.read(k.Format, root)
	w.line("dst[i] = %s%s\n}", cast(w.number(root), w.lane, k.Format), product)
}

// read loads element i of the inputs that the roots use.
func (w *writer) read(from ir.Format, roots ...ir.Expr) {
	for i, name := range plan.InputNames {
		if !ir.Contains(ir.Input(i), roots...) {
			continue
		}
		element := name + "[i]"
		switch from {
		case ir.BFloat16:
			w.define(ir.Input(i), value{"uint32(" + element + ") << 16", true})
		case ir.Float16:
			w.define(ir.Input(i), value{text: "WidenFloat16(" + element + ")"})
		default:
			w.define(ir.Input(i), value{text: cast(element, from, w.lane)})
		}
	}
}

func (w *writer) conversionBody(k plan.Conversion) {
	w.lane = k.Lane
	w.line("x = x[:len(dst)]\nfor i := range dst {")
	w.read(k.From, k.Output)
	switch k.To {
	case ir.BFloat16:
		w.line("dst[i] = uint16(%s >> 16)\n}", w.bits(k.Output))
	case ir.Float16:
		w.line("dst[i] = narrowFloat16(%s)\n}", w.number(k.Output))
	default:
		w.line("dst[i] = %s\n}", cast(w.number(k.Output), w.lane, k.To))
	}
}

func (w *writer) linesBody(k plan.Lines) {
	roots := k.Roots()
	t := target(k.Format, roots...)
	if len(k.Reductions) > 0 && k.Reductions[0].Kind != formula.Maximum {
		t.Lane = ir.Float64 // a wider sum is cheaper than a compensated one
	}
	w.lane = t.Lane
	for i := range roots {
		roots[i] = ir.Lower(roots[i], t)
	}

	w.line("for line := range lines {")
	w.hoist(k.Format, func(i int) string { return fmt.Sprintf("stats[%d][line]", i) }, roots...)
	states := make([][]ir.Expr, len(k.Reductions))
	for i, r := range k.Reductions {
		for range plan.StateSize(r.Kind, t) {
			// Any node that the roots lack will do to stand for the variable.
			variable := ir.Make(ir.Node{Op: ir.FirstMachineOp, N: len(w.values)})
			w.define(variable, value{text: w.lane.GoType() + "(" + w.number(plan.Neutral(r.Kind)) + ")"})
			states[i] = append(states[i], variable)
		}
	}

	if k.Layout == plan.Columns {
		w.line("for i := line; i < length*stride; i += stride {")
	} else {
		w.line("for i, end := line*stride, line*stride+length; i < end; i++ {")
	}
	w.read(k.Format, roots...)
	for i := range formula.SharedRows {
		if ir.Contains(formula.Shared(i), roots...) {
			w.define(formula.Shared(i), value{text: cast(fmt.Sprintf("y[i-end+%d*length]", i+1), k.Format, w.lane)})
		}
	}
	if k.Output.Exists() {
		w.line("dst[i] = %s", cast(w.number(roots[len(roots)-1]), w.lane, k.Format))
	}
	for i, r := range k.Reductions {
		if r.Kind == formula.Maximum {
			// A new maximum is rare, so a branch costs less than waiting for max.
			w.line("if %s > %s {\n%[2]s = %[1]s\n}", w.number(roots[i]), w.number(states[i][0]))
			continue
		}
		var names, values []string
		for j, next := range plan.Advance(r.Kind, states[i], roots[i]) {
			names, values = append(names, w.number(states[i][j])), append(values, w.number(next))
		}
		w.line("%s = %s", strings.Join(names, ", "), strings.Join(values, ", "))
	}
	w.line("}")

	for i, r := range k.Reductions {
		w.line("stats[%d][line] = %s", r.Statistic, cast(w.number(plan.Result(states[i])), w.lane, k.Format))
	}
	w.line("}")
}
