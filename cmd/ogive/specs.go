package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/spec"
	"github.com/ogive-go/ogive/internal/spec/expr"
)

func specsTopic() *cobra.Command {
	return &cobra.Command{
		Use:   "specs",
		Short: "How to name an activation or write a formula",
		Long: `A SPEC is a name or a formula. Quote it for the shell if it is more than a word.

A name may have parameters: gelu, "leaky_relu(0.2)", "hardtanh(min=0,max=1)".
Case, spaces, hyphens and underscores do not matter. The catalogue's names are:
` + wordLines(ogive.Names()) + `

These names stand for formulas:
` + wordLines(formulaNames()) + `

Most commands also take these, which are not functions of one value alone:
` + wordLines(explain.OtherNames) + `
  "gated(mish)"    a gated unit with any spec on its gate

A prefix (torch:, keras:, jax:, onnx: or hf:) gives a name that framework's
meaning, defaults and parameter names:

  jax:gelu                               the tanh form, JAX's default
  keras:LeakyReLU                        slope 0.3
  "torch:LeakyReLU(negative_slope=0.2)"
  hf:gelu_new                            as in a Hugging Face config.json

A spec that uses the variable x is a formula:

  "x*tanh(softplus(x))"
  "F.leaky_relu(x, 0.01)"                a framework's own call
  "where(x > 0, x^2, expm1(x))"          with <, <=, > or >=
  "c*tanh(x/c); c=30"                    a named constant
  "x + sin(a*x)^2/a; learn a=1"          a parameter that training learns

It may use + - * / ^, pi, e, any elementwise name above, and these functions:
` + wordLines(strings.Fields(expr.Elementary+" pow")),
	}
}

func wordLines(words []string) string {
	var text strings.Builder
	for line := range slices.Chunk(words, 7) {
		text.WriteString("\n  " + strings.Join(line, "  "))
	}
	return text.String()
}

func formulaNames() []string {
	var names []string
	for _, f := range spec.NamedFormulas {
		names = append(names, f.Name)
	}
	return names
}

// completeSpecs completes each argument as a spec. extra holds the names that a
// command takes besides the elementwise ones.
func completeSpecs(extra ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return completeSpec(typed, extra...)
	}
}

// completeSpec completes the last spec of a list. It offers a framework's names
// once its prefix has been typed.
func completeSpec(typed string, extra ...string) ([]string, cobra.ShellCompDirective) {
	specs := spec.Split(typed)
	last := specs[len(specs)-1]
	names := slices.Concat(ogive.Names(), formulaNames(), extra)
	for _, f := range spec.Frameworks {
		prefix := f.Prefix + ":"
		if !strings.HasPrefix(last, prefix) {
			names = append(names, prefix)
			continue
		}
		for _, name := range f.Spellings() {
			names = append(names, prefix+name)
		}
	}
	var matches []string
	for _, name := range names {
		if strings.HasPrefix(name, last) {
			matches = append(matches, strings.TrimSuffix(typed, last)+name)
		}
	}
	directive := cobra.ShellCompDirectiveNoFileComp
	if len(matches) == 1 && strings.HasSuffix(matches[0], ":") {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	return matches, directive
}
