package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/formula"
)

// activationsFile returns the root package's named functions.
func activationsFile() string {
	var b strings.Builder
	b.WriteString("package ogive\n\nimport \"github.com/ogive-go/ogive/internal/engine\"\n")
	for _, a := range formula.Catalogue {
		writeFunctions(&b, a)
	}
	return b.String()
}

// catalogueFile returns the engine's table of activations. Each is a variable of its own, so
// that a program links only the kernels that it calls.
func catalogueFile(set *kernelSet) string {
	var b, table strings.Builder
	b.WriteString("package engine\n\nimport \"github.com/ogive-go/ogive/internal/engine/kernel\"\n")
	for _, a := range formula.Catalogue {
		writeEntry(&b, a, set)
		fmt.Fprintf(&table, "&%s,\n", a.GoName)
	}
	return b.String() + "\nvar catalogue = [...]*Activation{\n" + table.String() + "}\n"
}

func writeFunctions(b *strings.Builder, a formula.Activation) {
	var names, defaults, notes []string
	for _, p := range a.Params {
		name := cmp.Or(p.GoName, p.Name)
		if names = append(names, name); !p.Required {
			defaults = append(defaults, fmt.Sprintf("%s = %.8g", name, p.Default))
		}
	}
	switch values := strings.Join(defaults, " and "); {
	case a.HideParams:
		notes = append(notes, "It has "+values+".")
	case values != "":
		notes = append(notes, "The usual choice is "+values+".")
	}
	signature, call, backwardNotes := "", "engine."+a.GoName+".Default", ""
	switch {
	case a.HideParams:
		backwardNotes = strings.Join(notes, " ")
		notes = append(notes, "For other values, make a [Func] with [New].")
	case len(names) > 0:
		signature = ", " + strings.Join(names, ", ") + " float64"
		call = fmt.Sprintf("engine.MustBind[T](&engine.%s, %s)", a.GoName, strings.Join(append(names, "0")[:2], ", "))
	}

	comment(b, fmt.Sprintf("%s applies %s. It sets dst to", a.GoName, a.Title), a.Value,
		fmt.Sprintf("Its range is %s.", a.Range), strings.Join(notes, " "), cmp.Or(a.Accuracy, "The error is at most 4 ULP."))
	fmt.Fprintf(b, "func %s[T Float](dst, x []T%s) {\nforward(%s, dst, x)\n}\n", a.GoName, signature, call)

	comment(b, fmt.Sprintf("%sBackward sets dx to dy times the derivative of [%[1]s] at x:", a.GoName), a.StandaloneDerivative(),
		backwardNotes, cmp.Or(a.DerivativeAccuracy, "The derivative is within 8 ULP."))
	fmt.Fprintf(b, "func %sBackward[T Float](dx, dy, x []T%s) {\nbackward(%s, dx, dy, x)\n}\n", a.GoName, signature, call)
}

// comment writes a doc comment: a first line, a formula, and wrapped sentences.
func comment(b *strings.Builder, first, formula string, sentences ...string) {
	fmt.Fprintf(b, "\n// %s\n//\n//\t%s\n//\n//", first, formula)
	column := 2
	for word := range strings.FieldsSeq(strings.Join(sentences, " ")) {
		width := 1 + len([]rune(word))
		if column += width; column > 80 {
			b.WriteString("\n//")
			column = 2 + width
		}
		b.WriteString(" " + word)
	}
	b.WriteByte('\n')
}

func writeEntry(b *strings.Builder, a formula.Activation, set *kernelSet) {
	fmt.Fprintf(b, "\n// %s is %s.\nvar %[1]s = Activation{\nName: %[3]q,\n", a.GoName, a.Title, a.Name)
	if len(a.Params) > 0 {
		b.WriteString("Params: []Param{\n")
		for _, p := range a.Params {
			fmt.Fprintf(b, "{Name: %q, Default: %v, Required: %v, rule: %s},\n", p.Name, p.Default, p.Required, cmp.Or(p.Rule, "anyFinite"))
		}
		b.WriteString("},\n")
	}
	general, values := set.pairs[cmp.Or(a.KernelsOf, a.Name)], presets(a)
	if a.KernelsOf != "" {
		values = a.KernelArgs
	}
	fmt.Fprintf(b, "Default: Kernels{%s, %v, %v},\n", cmp.Or(set.tuned[a.Name], general), values[0], values[1])
	if len(a.Params) > 0 {
		fmt.Fprintf(b, "general: %s,\n", general)
	}
	b.WriteString("}\n")
}
