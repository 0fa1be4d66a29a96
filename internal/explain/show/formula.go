package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/explain/code"
	"github.com/ogive-go/ogive/internal/explain/papers"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/internal/spec/expr"
	"github.com/ogive-go/ogive/internal/verify/oracle"
)

// formulaPage describes a function that is not in the catalogue.
func formulaPage(f ogive.Func) Page {
	formula, profile := engine.Func(f).Formula(), properties.Of(f)
	sample := float32Sample(f)
	page := Page{
		Title: "a formula", Formula: formula.Text(), Derivative: printable(formula.Derivative()),
		Paper:              papers.Origin(formula.Name),
		Code:               code.Formula(f),
		Profile:            &profile,
		ValueAccuracy:      measureAccuracy(f, oracle.Value, sample),
		DerivativeAccuracy: measureAccuracy(f, oracle.Derivative, sample),
	}
	if strings.Contains(page.Derivative, "'") {
		page.Notes = append(page.Notes, `A ' after a name means its derivative, which "ogive show NAME" writes out.`)
	}
	if i := slices.IndexFunc(spec.NamedFormulas, func(n spec.NamedFormula) bool { return n.Name == formula.Name }); i >= 0 {
		page.Title, page.Notes = spec.NamedFormulas[i].Title, append(page.Notes, namedFormulaNotes(f, formula)...)
	}
	switch same := code.Synonyms(f); {
	case len(same) > 0 && len(formula.Learned) > 0:
		page.Notes = append(page.Notes, fmt.Sprintf("Before training, it has the same values as %v.", same[0]))
	case len(same) > 0:
		page.Notes = append(page.Notes, fmt.Sprintf("It has the same values as %v, although its derivative may differ exactly at a corner.", same[0]))
	}
	if code.IsRewritten(formula) {
		page.Notes = append(page.Notes, "ogive computes it as "+printable(formula.Simplified())+", and so does the code below.")
	}
	if len(formula.Learned) > 0 {
		page.caption = "The curve and the numbers are for the initial " + listParams(formula.Learned) + ":"
	}
	if profile.Smoothness < properties.C1 {
		page.Warnings = []string{"Exactly at a corner, JAX and Keras may choose a different derivative. ogive chooses PyTorch's."}
	}
	return page
}

func namedFormulaNotes(f ogive.Func, formula *expr.Formula) (notes []string) {
	if len(formula.Params) > 0 {
		notes = append(notes, fmt.Sprintf("Here %s. To change that, write for example %s(%s=%v).",
			listParams(formula.Params), formula.Name, formula.Params[0].Name, 2*formula.Params[0].Value))
	}
	var builtIn []string
	for _, snippet := range code.BuiltIn(f) {
		if snippet.Text != "" {
			builtIn = append(builtIn, fmt.Sprintf("%s (%s)", snippet.Text, snippet.Target))
		}
	}
	if len(builtIn) > 0 {
		notes = append(notes, "It is built in as "+console.List(builtIn)+".")
	}
	return notes
}

func listParams(params []expr.Param) string {
	var texts []string
	for _, p := range params {
		texts = append(texts, fmt.Sprintf("%s = %v", p.Name, p.Value))
	}
	return console.List(texts)
}

// printable returns the text of a tree, unless it is too long to read.
func printable(root *expr.Node) string {
	if !root.IsPrintable() {
		return fmt.Sprintf("an expression of over %d terms, too long to print", expr.MaxPrinted)
	}
	return root.String()
}
