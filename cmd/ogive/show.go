package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/show"
	"github.com/ogive-go/ogive/internal/render/console"
)

func showCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show SPEC...",
		Short: "Explain an activation: formula, curve, gain, and its code in each framework",
		Long: `Explain an activation: its formula, curve and properties, the gain to initialise
with, its paper, and the code to write in each framework. Given several, also
find the largest gap between the first and each of the others.

For a formula, also print its derivative, and measure its worst error and where
it is not finite.

For SPEC, see "ogive help specs".`,
		Example: `  ogive show gelu
  ogive show gelu gelu_tanh
  ogive show "x + sin(a*x)^2/a; learn a=1"
  ogive show keras:LeakyReLU --json
  ogive show softmax swiglu`,
		ValidArgsFunction: completeSpecs(explain.OtherNames...),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New(`name an activation, such as gelu; "ogive list" has them all`))
			}
			activations, err := explain.ParseAll(args)
			switch {
			case err != nil:
				return err
			case asJSON:
				return console.WriteJSON(cmd.OutOrStdout(), show.New(activations))
			}
			return show.New(activations).WriteText(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
