package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/depth"
	"github.com/ogive-go/ogive/internal/render/console"
)

type depthFlags struct {
	depth.Config
	path      string
	all, json bool
}

var depthSpecs = []string{"sigmoid", "relu", "gelu", "selu"}

func depthCommand() *cobra.Command {
	flags := depthFlags{Config: depth.Default}
	cmd := &cobra.Command{
		Use:   "depth [SPEC...]",
		Short: "See whether a signal and a gradient survive a deep network",
		Long: fmt.Sprintf(`Send standard normal inputs forward and a random gradient back through an untrained
network, and measure each layer. The verdict is stable, marginal, vanishing,
exploding or, if a formula gives NaN, undefined. With no SPEC it runs
%s.

--init auto gives each activation the gain that "ogive show" prints for it.
--gain multiplies the weights that --init draws. Without --init, it is the whole gain.

The limits are depth %d, width %d, %d rows, and %d million for
depth × width × (width + rows).

For SPEC, see "ogive help specs".`, console.List(depthSpecs), depth.MaxDepth, depth.MaxWidth, depth.MaxRows, depth.MaxSize/1_000_000),
		Example: `  ogive depth -o depth.svg
  ogive depth relu --init he --gain 1.414
  ogive depth gelu --init he --norm layer
  ogive depth sigmoid swiglu --residual
  ogive depth selu --init lecun --alpha-dropout 0.1`,
		ValidArgsFunction: completeSpecs("prelu", "glu", "swiglu", "geglu", "reglu"),
		RunE:              flags.run,
	}
	set := cmd.Flags()
	set.IntVar(&flags.Depth, "depth", flags.Depth, "the number of layers")
	set.IntVar(&flags.Width, "width", flags.Width, "the number of units in each layer")
	set.IntVar(&flags.Rows, "rows", flags.Rows, "the number of examples in the batch")
	choiceFlag(cmd, &flags.Init, "init", "how to draw the weights: "+strings.Join(depth.Inits, ", "), depth.Inits)
	set.Float64Var(&flags.Gain, "gain", flags.Gain, "multiply the weights by this")
	choiceFlag(cmd, &flags.Norm, "norm", "the normalisation before each activation: "+strings.Join(network.Norms, ", "), network.Norms)
	set.BoolVar(&flags.Residual, "residual", false, "make each layer a residual block, x + linear(activation(linear(x)))")
	set.Float64Var(&flags.Dropout, "dropout", 0, "the `rate` of dropout after each activation")
	set.Float64Var(&flags.AlphaDropout, "alpha-dropout", 0, "the `rate` of SELU's alpha dropout, instead of --dropout")
	set.Uint64Var(&flags.Seed, "seed", flags.Seed, "the seed of the weights and the data")
	set.BoolVar(&flags.all, "all", false, "print every layer, not just ten of them")
	set.BoolVar(&flags.json, "json", false, "print JSON, with every layer")
	figureFlag(cmd, &flags.path)
	return cmd
}

func (flags *depthFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		args = depthSpecs
	}
	activations, err := explain.ParseAll(args)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("gain") && !cmd.Flags().Changed("init") {
		flags.Init = "lecun" // whose gain is 1
	}
	draw := cmd.Flags().Changed("output")
	if draw {
		if err := depth.CheckFigure(flags.path, len(activations)); err != nil {
			return err
		}
	}
	report, err := depth.RunAll(cmd.Context(), activations, flags.Config)
	if err == nil && draw {
		err = report.Figure().Save(cmd.Context(), flags.path)
	}
	switch {
	case err != nil:
		return err
	case flags.json:
		return report.WriteJSON(cmd.OutOrStdout())
	}
	return report.WriteText(cmd.OutOrStdout(), flags.all)
}
