// Package show puts together everything known about an activation.
package show

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/papers"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/spec"
)

// A Page describes an activation.
type Page struct {
	Spec       string        `json:"spec"`
	Title      string        `json:"title"`
	Formula    string        `json:"formula"`
	Derivative string        `json:"derivative"`
	Notes      []string      `json:"notes,omitempty"`
	Paper      *papers.Paper `json:"paper,omitempty"`
	Code       []Line        `json:"code"`
	Warnings   []string      `json:"warnings,omitempty"` // where its name means something else

	// Profile is nil for a function that is not one of each value alone.
	Profile *properties.Profile `json:"-"`
	// Curve is the function to draw, if there is one. If that is only a case of
	// the page's function, Caption says which.
	Curve   *ogive.Func `json:"-"`
	Caption string      `json:"-"`
}

// A Gap is the largest distance between two functions.
type Gap struct {
	Between           [2]ogive.Func
	Value, Derivative properties.Extreme
}

// Gaps compares the first page that has a profile with each later one.
func Gaps(pages []Page) []Gap {
	pages = slices.DeleteFunc(slices.Clone(pages), func(p Page) bool { return p.Profile == nil })
	var gaps []Gap
	for i := 1; i < len(pages); i++ {
		f, g := pages[0].Profile.Func, pages[i].Profile.Func
		value, derivative := properties.Gaps(f, g)
		gaps = append(gaps, Gap{[2]ogive.Func{f, g}, value, derivative})
	}
	return gaps
}

// Others lists the names that have a page but are no [ogive.Func].
var Others = []string{spec.Softmax, spec.LogSoftmax, spec.PReLU, spec.Gated}

// Lookup returns the page of a spec.
func Lookup(text string) (Page, error) {
	meaning, err := spec.Resolve(text, nil)
	if err != nil || !slices.Contains(Others, meaning.Name) {
		f, err := ogive.Parse(text)
		if err != nil {
			return Page{}, err
		}
		return pageOf(f), nil
	}
	if call, _ := spec.ParseCall(text); meaning.Name == spec.PReLU && len(call.Args) > 0 {
		return Page{}, errors.New("prelu learns its slopes: write prelu alone, or leaky_relu(slope) for a given one")
	}
	if axis := meaning.Params; len(axis) > 0 && float64(int8(axis[0])) != axis[0] {
		return Page{}, fmt.Errorf("%v is not an axis", axis[0])
	}
	return otherPage(meaning), nil
}

var glossary = []struct{ letter, meaning string }{
	{"Φ", "Φ is the standard normal's cumulative distribution, and φ its density."},
	{"σ", "σ is the sigmoid, 1/(1 + exp(−x))."},
}

func pageOf(f ogive.Func) Page {
	formula, names := descriptions[f.Name()], synonyms(f)
	page := Page{
		Spec: f.String(), Title: formula.Title,
		Formula: formula.Value, Derivative: formula.Derivative,
		Paper:   papers.Origin(f.Name()),
		Code:    append([]Line{{Go, goCode(f, formula)}}, frameworkLines(meanings(names))...),
		Profile: new(properties.Of(f)), Curve: &f,
		Warnings: warnings(f),
	}
	for i, name := range strings.Fields(formula.Symbols) {
		joiner := " and "
		if i == 0 {
			joiner = ", where "
		}
		page.Formula += fmt.Sprintf("%s%s = %.8g", joiner, name, f.Params()[i])
	}
	for _, symbol := range glossary {
		if strings.Contains(page.Derivative, symbol.letter) && !strings.HasPrefix(page.Formula, symbol.letter) {
			page.Notes = append(page.Notes, symbol.meaning)
		}
	}
	for _, g := range names[1:] {
		page.Notes = append(page.Notes, fmt.Sprintf("It is the same function as %v.", g))
	}
	return page
}

type description struct {
	Title, Value, Derivative, Symbols, GoName string
	GoTakesParams                             bool
}
