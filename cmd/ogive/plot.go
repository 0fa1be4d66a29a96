package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/render/chart"
)

type plotFlags struct{ path, span string }

func plotCommand() *cobra.Command {
	var flags plotFlags
	cmd := &cobra.Command{
		Use:   "plot [SPEC...] -o FILE",
		Short: "Draw activations and their derivatives to SVG, PNG or PDF",
		Long: `Draw the values and derivatives of up to 12 activations or, with no SPEC, an
overview of the best known. At a jump, a filled dot marks the value taken and a
hollow one the value left out.

For SPEC, see "ogive help specs".`,
		Example: `  ogive plot -o overview.svg
  ogive plot gelu silu --range -5:0.5 -o dip.png
  ogive plot relu6 hardswish "leaky_relu(0.2)" -o slide.pdf`,
		ValidArgsFunction: completeSpecs(),
		RunE:              flags.run,
	}
	figureFlag(cmd, &flags.path)
	cmd.Flags().StringVar(&flags.span, "range", "", "the inputs to draw, `FROM:TO` (default -4:4, or enough for every corner)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("range", cobra.NoFileCompletions))
	return cmd
}

func (flags *plotFlags) run(cmd *cobra.Command, args []string) error {
	if flags.path == "" {
		return usageError(cmd, errors.New("name the file to draw to, as in -o figure.svg"))
	}
	funcs, err := parseFuncs(args)
	if err != nil {
		return err
	}
	if err := chart.Check(flags.path, len(funcs)); err != nil {
		return err
	}
	span := chart.DefaultSpan(funcs...)
	if cmd.Flags().Changed("range") {
		if span, err = chart.ParseSpan(flags.span); err != nil {
			return fmt.Errorf("--range %.40q: %w", flags.span, err)
		}
	}
	var figure *chart.Figure
	if len(funcs) == 0 {
		figure, err = chart.Overview(span)
	} else {
		figure, err = chart.Curves(funcs, span)
	}
	if err != nil {
		return err
	}
	return saveFigure(cmd, figure, flags.path)
}
