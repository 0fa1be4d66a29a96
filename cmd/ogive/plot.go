package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/plot"
)

type plotFlags struct {
	path, span string
	grid       bool
}

func plotCommand() *cobra.Command {
	var flags plotFlags
	cmd := &cobra.Command{
		Use:   "plot [SPEC...] -o FILE",
		Short: "Draw activations and their derivatives to SVG, PNG or PDF",
		Long: fmt.Sprintf(`Draw the values and derivatives of activations. Up to %d share their axes, and more
get a grid with a panel for each. With no SPEC, draw an overview of the best known
or, with --grid, all of them.

At a jump, a filled dot marks the function's value and a hollow one the limit
that it does not take.

For SPEC, see "ogive help specs".`, plot.MaxOverlaid),
		Example: `  ogive plot -o overview.svg
  ogive plot --grid -o all.png
  ogive plot gelu silu --range -5:0.5 -o dip.png
  ogive plot snake "x*tanh(x)" -o formulas.svg
  ogive plot relu6 hardswish prelu -o slide.pdf`,
		ValidArgsFunction: completeSpecs(explain.OtherNames...),
		RunE:              flags.run,
	}
	figureFlag(cmd, &flags.path)
	cmd.Flags().BoolVar(&flags.grid, "grid", false, "give each activation its own panel; --grid=false overlays up to 12")
	choiceFlag(cmd, &flags.span, "range", "the inputs to draw, `FROM:TO` (default -4:4, widened to show every bend)", nil)
	return cmd
}

func (flags *plotFlags) run(cmd *cobra.Command, args []string) error {
	if flags.path == "" {
		return usageError(cmd, errors.New("name the file to draw to, as in -o figure.svg"))
	}
	activations, err := explain.ParseAll(args)
	if err != nil {
		return err
	}
	var options plot.Options
	if cmd.Flags().Changed("grid") {
		options.Grid = &flags.grid
	}
	if cmd.Flags().Changed("range") {
		span, err := plot.ParseSpan(flags.span)
		if err != nil {
			return fmt.Errorf("--range %.40q: %w", flags.span, err)
		}
		options.Span = &span
	}
	figure, err := plot.Figure(activations, options)
	if err != nil {
		return err
	}
	return figure.Save(cmd.Context(), flags.path)
}
