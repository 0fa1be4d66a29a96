package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A dispatcher is an exported function of package kernel. It calls the form of a
// kernel for the type of the data, the layout and the current instruction set.
type dispatcher struct {
	name, doc string
	layouts   int // 0 unless it is a pass
	forms     []form
}

// A form is a dispatcher's table for one format.
type form struct {
	format    ir.Format
	table     string
	signature decl.Signature
}

// dispatchFile returns the part of package kernel that is the same in every build: constants, function types and dispatchers.
func dispatchFile(set *kernelSet) string {
	var b strings.Builder
	b.WriteString("package kernel\n\nimport \"github.com/ogive-go/ogive/internal/engine/isa\"\n")
	for _, c := range decl.Constants {
		fmt.Fprintf(&b, "\n%sconst %s = %d\n", docComment(c.Name+" "+c.Doc+"."), c.Name, c.Value)
	}
	b.WriteString("\n// The layouts of a pass.\nconst (\n")
	for _, l := range decl.RowsAndColumns {
		fmt.Fprintf(&b, "%s Layout = %d\n", l, int(l))
	}
	b.WriteString(")\n")

	identity := decl.Activation(func(x, _, _ ir.Expr) ir.Expr { return x }, false)
	fmt.Fprintf(&b, "\n%stype ActivationFunc[S any, R Real] func(%s)\n", docComment(decl.ActivationDoc),
		function(identity, ir.Float16, 0).Signature().Go(spelling("S", "R")))
	fmt.Fprintf(&b, "\n%stype TileFunc[W any] func(%s)\n", docComment(decl.TileDoc),
		decl.Tile{Stored: ir.Float16}.Signature().Go(spelling("W", "float32")))

	for _, d := range set.dispatchers {
		d.write(&b)
	}
	return b.String()
}

// spelling names the types in the signature of a 16-bit form: one name for the data, and one for what is float32.
func spelling(data, lane string) func(decl.Arg) string {
	return func(a decl.Arg) string {
		if a.Format.Size() == 2 {
			return data
		}
		return lane
	}
}

// docComment wraps text as a comment.
func docComment(text string) string {
	const width = 110
	comment, line := "", "//"
	for word := range strings.FieldsSeq(text) {
		if len([]rune(line+word)) > width {
			comment, line = comment+line+"\n", "//"
		}
		line += " " + word
	}
	return comment + line + "\n"
}

// conditions tell the formats of a type parameter apart. The compiler decides those on sizes.
var conditions = [...]string{
	ir.Float32: "sizeOf[T]() == 4", ir.Float64: "sizeOf[T]() == 8", ir.BFloat16: "IsBFloat16[T]()", ir.Float16: "sizeOf[T]() == 2 && !IsBFloat16[T]()",
}

// linesFields are the arguments of a pass that a dispatcher takes from a kernel.Lines.
var linesFields = map[string]string{"lines": "Count", "length": "Length", "stride": "Stride", "large": "Large"}

func (d dispatcher) write(b *strings.Builder) {
	signature, number, typeParameters := d.forms[0].signature, func(a decl.Arg) string { return a.Format.GoType() }, ""
	switch half := slices.IndexFunc(d.forms, func(f form) bool { return f.format.Size() == 2 }); {
	case len(d.forms) == 1:
	case half < 0:
		number, typeParameters = spelling("T", "T"), "[T Real]"
	default:
		signature, number, typeParameters = d.forms[half].signature, spelling("T", "R"), "[T Float]"
		if slices.ContainsFunc(signature, func(a decl.Arg) bool { return a.Kind <= decl.Scalar && number(a) == "R" }) {
			typeParameters = "[T Float, R Real]"
		}
	}
	parameters := signature.Go(number)
	if d.layouts > 0 {
		parameters = signature[:len(signature)-len(linesFields)].Go(number) + ", lines Lines"
	}

	fmt.Fprintf(b, "\n%sfunc %s%s(%s) {\n", docComment(d.name+" "+d.doc+"."), d.name, typeParameters, parameters)
	if len(d.forms) == 1 {
		b.WriteString(d.call(d.forms[0]) + "}\n")
		return
	}
	b.WriteString("switch {\n")
	for _, f := range d.forms[:len(d.forms)-1] {
		fmt.Fprintf(b, "case %s:\n%s", conditions[f.format], d.call(f))
	}
	b.WriteString("default:\n" + d.call(d.forms[len(d.forms)-1]) + "}\n}\n")
}

// call returns the statement that passes d's arguments on to a form.
func (d dispatcher) call(f form) string {
	var args []string
	for _, a := range f.signature {
		switch field, ok := linesFields[a.Name]; {
		case ok && d.layouts > 0:
			args = append(args, "lines."+field)
		case len(d.forms) > 1 && a.Kind.IsSlice():
			args = append(args, fmt.Sprintf("View[%s](%s)", a.Format.GoType(), a.Name))
		case len(d.forms) > 1 && a.Kind == decl.Scalar:
			args = append(args, fmt.Sprintf("%s(%s)", a.Format.GoType(), a.Name))
		default:
			args = append(args, a.Name)
		}
	}
	table := f.table
	if d.layouts > 1 {
		table += "[lines.Layout]"
	}
	return table + "[isa.Current()](" + strings.Join(args, ", ") + ")\n"
}
