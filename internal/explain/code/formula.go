package code

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

// A dialect is how one Python framework spells a formula.
type dialect struct {
	title, imports string
	activations    target
	module         string            // the prefix of the elementary functions
	renamed        map[string]string // the elementary functions that are not module + name
	parameter      string            // formats the name of a learned parameter
	tensor         string            // formats a number where a tensor is needed
	// layer wraps the lines that compute the result in a definition with learned parameters.
	layer func(params []expr.Param, body []string) []string
}

var dialects = []dialect{{
	title: "PyTorch", imports: "import torch", activations: torchFunctions,
	module:    "torch.",
	renamed:   map[string]string{"min": "torch.minimum", "max": "torch.maximum"},
	parameter: "self.%s", tensor: "x.new_tensor(%s)",
	layer: func(params []expr.Param, body []string) []string {
		lines := []string{"class Activation(torch.nn.Module):", "    def __init__(self):", "        super().__init__()"}
		for _, p := range params {
			lines = append(lines, fmt.Sprintf("        self.%s = torch.nn.Parameter(torch.tensor(%s))", p.Name, pythonFloat(p.Value)))
		}
		return slices.Concat(lines, []string{"", "    def forward(self, x):"}, indent(indent(body)))
	},
}, {
	title: "JAX", imports: "import jax\nimport jax.numpy as jnp", activations: jaxFunctions,
	module: "jnp.",
	renamed: map[string]string{
		"min": "jnp.minimum", "max": "jnp.maximum", "clamp": "jnp.clip", "asinh": "jnp.arcsinh", "atan": "jnp.arctan",
		"erf": "jax.lax.erf", "erfc": "jax.lax.erfc",
	},
	parameter: `params["%s"]`, tensor: "%s",
	layer: func(params []expr.Param, body []string) []string {
		lines := []string{"initial_params = {"}
		for _, p := range params {
			lines = append(lines, fmt.Sprintf(`    "%s": jnp.array(%s),`, p.Name, pythonFloat(p.Value)))
		}
		return slices.Concat(lines, []string{"}", "", "def activation(params, x):"}, indent(body))
	},
}, {
	title: "Keras", imports: "import keras\nfrom keras import ops", activations: kerasFunctions,
	module: "ops.",
	renamed: map[string]string{
		"min": "ops.minimum", "max": "ops.maximum", "clamp": "ops.clip", "asinh": "ops.arcsinh", "atan": "ops.arctan",
	},
	parameter: "self.%s.value", // on the JAX backend, ops.where refuses a Keras variable
	tensor:    "%s",
	layer: func(params []expr.Param, body []string) []string {
		lines := []string{"class Activation(keras.layers.Layer):", "    def build(self, input_shape):"}
		for _, p := range params {
			lines = append(lines, fmt.Sprintf("        self.%s = self.add_weight((), keras.initializers.Constant(%s))", p.Name, pythonFloat(p.Value)))
		}
		return slices.Concat(lines, []string{"", "    def call(self, x):"}, indent(indent(body)))
	},
}}

// Formula returns code that computes f in Go, PyTorch, JAX and Keras. The
// Python defines a function, activation, or a layer, Activation, if f learns parameters.
func Formula(f ogive.Func) []Snippet {
	formula := engine.Func(f).Formula()
	if formula == nil {
		formula, _ = spec.ParseFormula(f.String()) // the spec of a Func always parses
	}
	params := slices.Clone(formula.Learned)
	for i := range params {
		params[i].Name = attributeName(params[i].Name)
	}
	snippets := []Snippet{{Go, goFormula(f)}}
	for _, d := range dialects {
		body := d.translate(clearestForm(formula), params)
		lines := append([]string{"def activation(x):"}, indent(body)...)
		if len(params) > 0 {
			lines = d.layer(params, body)
		}
		snippets = append(snippets, Snippet{d.title, d.imports + "\n\n" + strings.Join(lines, "\n")})
	}
	return snippets
}

func goFormula(f ogive.Func) string {
	text := fmt.Sprintf("f := ogive.MustParse(%q)\nogive.Forward(f, dst, x)", f)
	if len(f.Learned()) > 0 {
		text += "\nlayer := nn.NewLearnedActivation(f, 1) // trains one set of parameters for all features"
	}
	return text
}

// IsRewritten reports whether ogive computes f with functions that its text does not
// name, as it computes log(1 + exp(x)) with softplus, to avoid overflow or cancellation.
// It reports false if that form is too long to print.
func IsRewritten(f *expr.Formula) bool {
	written, simplified := functionNames(f.Root), f.Simplified()
	return simplified.IsPrintable() && slices.ContainsFunc(functionNames(simplified), func(name string) bool { return !slices.Contains(written, name) })
}

func functionNames(root *expr.Node) []string {
	var names []string
	for _, n := range root.Nodes() {
		if n.Op == expr.Call || n.Op == expr.Activation {
			names = append(names, n.Name)
		}
	}
	return names
}

// clearestForm returns f as the user wrote it, unless ogive has a safer form.
func clearestForm(f *expr.Formula) *expr.Node {
	if IsRewritten(f) {
		return f.Simplified()
	}
	return f.Root
}

// reservedNames are Python's keywords, and likely names that a PyTorch or Keras layer already uses.
const reservedNames = "and as assert async await break class continue def del elif else except finally for from global if import " +
	"in is lambda nonlocal not or pass raise return try while with yield None True False " +
	"apply build built call compile cpu cuda double dtype eval float forward half input losses metrics name output " +
	"parameters path to train trainable training type variables weights"

func attributeName(name string) string {
	if slices.Contains(strings.Fields(reservedNames), name) {
		return name + "_"
	}
	return name
}

func indent(lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = "    " + line
	}
	return indented
}
