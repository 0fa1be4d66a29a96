package code

import (
	"fmt"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/spec"
)

// Warnings names the frameworks in which f's name, with its default arguments,
// means a different function. f must be in the catalogue.
func Warnings(f ogive.Func) []string {
	withDefaults, err := ogive.New(f.Name())
	if err != nil { // threshold has no defaults
		withDefaults = f
	}
	var others []ogive.Func
	paths := map[ogive.Func][]string{}
	for _, framework := range spec.Frameworks {
		// Some frameworks call gelu_tanh plain gelu.
		for _, path := range framework.Namesakes(strings.Replace(f.Name(), "gelu_tanh", "gelu", 1)) {
			g, err := ogive.Parse(framework.Prefix + ":" + path)
			if err != nil || properties.Same(g, f) || properties.Same(g, withDefaults) {
				continue
			}
			if paths[g] == nil {
				others = append(others, g)
			}
			if framework.Module == "" {
				path = framework.Title + "'s " + path
			}
			paths[g] = append(paths[g], path)
		}
	}
	var warnings []string
	for _, g := range others {
		verb := "mean"
		if len(paths[g]) == 1 {
			verb = "means"
		}
		warnings = append(warnings, fmt.Sprintf("By default, %s %s %v, not %s.", console.List(paths[g]), verb, g, withParams(f)))
	}
	return warnings
}

// withParams returns f's spec with its default parameters written out, so that a warning shows the difference.
func withParams(f ogive.Func) string {
	if len(f.Params()) == 0 {
		return f.Name()
	}
	var params []string
	for _, p := range f.Params() {
		params = append(params, fmt.Sprintf("%.5g", p))
	}
	return f.Name() + "(" + strings.Join(params, ",") + ")"
}
