package main

import (
	"fmt"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/formula"
)

// addInterpreter adds the kernel that runs the light steps of formulas.
func (s *kernelSet) addInterpreter() {
	d := dispatcher{name: "Interpret", doc: decl.InterpreterDoc}
	for _, lane := range decl.Reals {
		name, k := d.name+formatNames[lane], decl.Interpreter{Lane: lane, Operations: formula.Operations}
		t := table{name: "formsOf" + name, family: "interpreter", entries: []entry{{name: name, function: k}}}
		s.tables, d.forms = append(s.tables, t), append(d.forms, form{lane, t.name, k.Signature()})
	}
	s.dispatchers = append(s.dispatchers, d)
}

// operationsFile returns the names and codes that the interpreter shares with the compiler of formulas.
func operationsFile() string {
	var b strings.Builder
	fmt.Fprintf(&b, "package kernel\n\n// StripBytes is the size of the longest strip that Interpret takes at a time. The others divide it.\nconst StripBytes = %d\n", decl.StripBytes)
	fmt.Fprintf(&b, "\n// MaxOperands is the most operands of a Step.\nconst MaxOperands = %d\n", decl.MaxOperands)

	b.WriteString("\n// The bases, in the order of Interpret's arguments. From one strip to the next, all but the last move on.\nconst (\n")
	for i, name := range decl.Bases {
		fmt.Fprintf(&b, "%s%sBase Base = %d\n", strings.ToUpper(name[:1]), name[1:], i)
	}
	b.WriteString(")\n\n// The operations of a Step. Their operands are u, v, w and z.\nconst (\n")
	for i, op := range formula.Operations {
		fmt.Fprintf(&b, "Op%s Operation = %d // %s\n", op.Name, i, op.Doc)
	}

	forms := map[string]string{}
	for code, f := range (decl.Interpreter{Operations: formula.Operations}).Forms() {
		forms[f.Name] += fmt.Sprintf("{%d, %q, false}, ", code, f.Places)
		if f.Commutes && f.Places[0] != f.Places[1] {
			forms[f.Name] += fmt.Sprintf("{%d, %q, true}, ", code, f.Places)
		}
	}
	b.WriteString(")\n\n// Forms lists the forms of each Operation.\nvar Forms = [...][]Form{\n")
	for _, op := range formula.Operations {
		fmt.Fprintf(&b, "Op%s: {%s},\n", op.Name, forms[op.Name])
	}
	return b.String() + "}\n"
}
