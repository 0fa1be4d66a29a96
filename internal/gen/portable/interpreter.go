package portable

import (
	"strings"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// interpreterBody writes a handler for each form, and a call of the loop in package kernel that runs them.
func (w *writer) interpreterBody(name string, k decl.Interpreter) {
	lane := k.Lane.GoType()
	w.line("interpret(%sHandlers, steps, length, Bases{%s})\n}\n", name, strings.Join(decl.Bases, ", "))
	w.line("var %sHandlers = []handler[%s]{", name, lane)
	for code, form := range k.Forms() {
		if k.Has(form) {
			w.line("%d: func(%s []%s, s strip) bool { // %s", code, decl.Accumulator, lane, form.Identifier())
			w.handlerBody(form, form.Body(k.Lane))
			w.line("return %t\n},", form.Repeats)
		}
	}
}

func (w *writer) handlerBody(form decl.Form, body *decl.Body) {
	if len(body.Stores) == 0 {
		return
	}
	w.values = map[ir.Expr]value{}
	roots, _ := w.lower(body)
	for i, place := range form.Places {
		if place == 'a' {
			continue
		}
		switch a := body.Operand(i); {
		case place == 'm':
			w.line("%s := memoryOperand[%s](s, %d, len(%s))", a.Name, a.Format.GoType(), i, decl.Accumulator)
		case ir.Contains(a.Value, roots...):
			w.line("%s := numberOperand[%s](s, %d)", a.Name, a.Format.GoType(), i)
		}
	}
	if inputs := body.Args(decl.Input); len(inputs) == 1 && inputs[0].Value == roots[0] && inputs[0].Format == body.Stores[0].Format {
		w.line("copy(%s, %s)", body.Stores[0].Name, inputs[0].Name)
		return
	}
	w.elementwiseBody(decl.Elementwise{Body: body})
}
