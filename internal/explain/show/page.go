// Package show puts together everything that is known about an activation, for "ogive show".
package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/code"
	"github.com/ogive-go/ogive/internal/explain/papers"
	"github.com/ogive-go/ogive/internal/explain/properties"
)

// A Page describes an activation.
type Page struct {
	Spec       string         `json:"spec"`
	Title      string         `json:"title"`
	Formula    string         `json:"formula"`
	Derivative string         `json:"derivative"`
	Notes      []string       `json:"notes,omitempty"`
	Paper      *papers.Paper  `json:"paper,omitempty"`
	Code       []code.Snippet `json:"code"`
	Warnings   []string       `json:"warnings,omitempty"`
	// Profile is nil for softmax and the gated units, which have several inputs.
	Profile *properties.Profile `json:"properties,omitempty"`
	// The accuracies are nil for the catalogue, whose error bounds are fixed and tested.
	ValueAccuracy      *Accuracy `json:"value_accuracy,omitempty"`
	DerivativeAccuracy *Accuracy `json:"derivative_accuracy,omitempty"`

	curve   ogive.Func // what to draw
	caption string     // says which case the curve shows, if it is not the whole function
}

// A Gap is the largest distance between two functions, and between their derivatives.
type Gap struct {
	Between    [2]string          `json:"between"`
	Value      properties.Extreme `json:"value"`
	Derivative properties.Extreme `json:"derivative"`
}

// A Report has a page for each activation. Its gaps compare the first one that
// has a profile with each of the later ones.
type Report struct {
	Pages []Page `json:"activations"`
	Gaps  []Gap  `json:"gaps"`
}

// New describes the activations.
func New(activations []explain.Activation) Report {
	r := Report{Gaps: []Gap{}}
	for _, a := range activations {
		r.Pages = append(r.Pages, newPage(a))
	}
	profiled := slices.DeleteFunc(slices.Clone(r.Pages), func(p Page) bool { return p.Profile == nil })
	for i := 1; i < len(profiled); i++ {
		first, other := profiled[0].Profile, profiled[i].Profile
		value, derivative := properties.Gaps(first.Func, other.Func)
		r.Gaps = append(r.Gaps, Gap{[2]string{first.Name, other.Name}, value, derivative})
	}
	return r
}

func newPage(a explain.Activation) Page {
	var page Page
	switch a.Kind {
	case explain.Softmax:
		page = softmaxPage(a)
	case explain.LogSoftmax:
		page = logSoftmaxPage(a)
	case explain.PReLU:
		page = preluPage(a)
	case explain.Gated:
		page = gatedPage(a)
	case explain.Elementwise:
		if a.Func.IsFormula() {
			page = formulaPage(a.Func)
		} else {
			page = cataloguePage(a.Func)
		}
	}

	page.Spec, page.curve = a.Name, a.Func
	if a.Kind != explain.Elementwise {
		name, _, _ := strings.Cut(a.Name, "(")
		page.Paper = papers.Origin(name)
	}
	return page
}

// A description is the text of a catalogue entry. The generator writes them into descriptions.go.
type description struct {
	title, value, derivative string
	symbols                  string // the names of the parameters in value, separated by spaces
	goName                   string
	goTakesParams            bool // if not, the Go function always uses the default parameters
}

var glossary = []struct{ symbol, meaning string }{
	{"Φ", "Φ is the cumulative distribution function of the standard normal, and φ is its density."},
	{"σ", "σ is the sigmoid, 1/(1 + exp(−x))."},
}

func cataloguePage(f ogive.Func) Page {
	d := descriptions[f.Name()]
	page := Page{
		Title: d.title, Formula: d.value, Derivative: d.derivative,
		Paper:    papers.Origin(f.Name()),
		Code:     withGo(goCall(f, d), code.BuiltIn(f)),
		Warnings: code.Warnings(f),
		Profile:  new(properties.Of(f)),
	}
	var values []string
	for i, name := range strings.Fields(d.symbols) {
		values = append(values, fmt.Sprintf("%s = %.8g", name, f.Params()[i]))
	}
	if len(values) > 0 {
		page.Formula += ", where " + strings.Join(values, " and ")
	}
	for _, entry := range glossary {
		definesIt := strings.HasPrefix(page.Formula, entry.symbol)
		if strings.Contains(page.Derivative, entry.symbol) && !definesIt {
			page.Notes = append(page.Notes, entry.meaning)
		}
	}
	for _, g := range code.Synonyms(f) {
		page.Notes = append(page.Notes, fmt.Sprintf("It is the same function as %v.", g))
	}
	return page
}

// withGo puts the code for Go before that for the frameworks.
func withGo(call string, frameworks []code.Snippet) []code.Snippet {
	return append([]code.Snippet{{Target: code.Go, Text: call}}, frameworks...)
}

func goCall(f ogive.Func, d description) string {
	args := "dst, x"
	switch {
	case d.goTakesParams:
		for _, p := range f.Params() {
			args += fmt.Sprint(", ", p)
		}
	case f.String() != f.Name():
		return fmt.Sprintf("ogive.Forward(ogive.MustParse(%q), dst, x)", f)
	}
	return fmt.Sprintf("ogive.%s(%s)", d.goName, args)
}
