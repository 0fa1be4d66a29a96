package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ogive-go/ogive/internal/gen/formula"
)

// descriptionsPath is where "ogive show" finds the catalogue's text. Copying it
// there keeps the generator out of the command's binary.
const descriptionsPath = "internal/explain/show/descriptions.go"

func descriptionsFile() string {
	var b strings.Builder
	b.WriteString("package show\n\nvar descriptions = map[string]description{\n")
	for _, a := range formula.Catalogue {
		var symbols []string
		for _, p := range a.Params {
			symbols = append(symbols, cmp.Or(p.GoName, p.Name))
		}
		fmt.Fprintf(&b, "%q: {%q, %q, %q, %q, %q, %v},\n",
			a.Name, a.Title, a.Value, a.Derivative, strings.Join(symbols, " "), a.GoName, !a.HideParams)
	}
	return b.String() + "}\n"
}
