package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/spec"
)

func specsTopic() *cobra.Command {
	var names strings.Builder
	for line := range slices.Chunk(ogive.Names(), 7) {
		names.WriteString("\n  " + strings.Join(line, "  "))
	}
	return &cobra.Command{
		Use:   "specs",
		Short: "How to name an activation",
		Long: `A SPEC is the name of an activation, with its parameters if the defaults will
not do: gelu, "leaky_relu(0.2)", "hardtanh(min=0,max=1)". Quote parentheses
for the shell. Case, hyphens and underscores do not matter. The names are:
` + names.String() + `

A prefix (torch:, keras:, jax:, onnx: or hf:) gives a name that framework's
meaning, defaults and parameter names:

  jax:gelu                               the tanh form, JAX's default
  keras:LeakyReLU                        slope 0.3
  "torch:LeakyReLU(negative_slope=0.2)"
  hf:gelu_new                            as in a Hugging Face config.json`,
	}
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
	names := append(ogive.Names(), extra...)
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
