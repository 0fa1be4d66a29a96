package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/inspect"
)

type inspectFlags struct {
	inspect.Request
	swaps []string
	path  string
	json  bool
}

func inspectCommand() *cobra.Command {
	var flags inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect MODEL [IDS.npy]",
		Short: "See what the activations of a pretrained model do, and try others",
		Long: fmt.Sprintf(`Run a Hugging Face model on some texts, and show for each layer what its activation
receives, the dead and saturated shares, the sparsity and the largest value.

MODEL is a folder with config.json and safetensors. IDS holds token ids: one text,
or a row for each. Pad short rows with %d. Without IDS, a decoder writes %d texts
of up to %d tokens.

--swap runs the model again with other activations or formulas, and reports the
change in its output and, for a decoder, in its loss and its likeliest tokens.`, inspect.Padding, inspect.WrittenTexts, inspect.WrittenLength),
		Example: `  ogive inspect all-MiniLM-L6-v2 ids.npy --swap gelu_tanh,relu
  ogive inspect Qwen3-0.6B -o layers.png
  ogive inspect Qwen3-0.6B ids.npy --swap "x*hardsigmoid(x)" --layers 0,20-27`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return usageError(cmd, fmt.Errorf("inspect takes MODEL and perhaps IDS.npy, but got %d arguments", len(args)))
			}
			if cmd.Flags().Changed("layers") && len(flags.swaps) == 0 {
				return usageError(cmd, errors.New("--layers says where to swap, so it needs --swap"))
			}
			return nil
		},
		ValidArgsFunction: completeFFN,
		RunE:              flags.run,
	}
	set := cmd.Flags()
	set.StringArrayVar(&flags.swaps, "swap", nil, "the activations to try, as `SPECS` separated by commas")
	set.StringVar(&flags.Layers, "layers", "", "swap only in this `LIST` of layers, counted from 0, such as 0,3-5")
	set.Uint64Var(&flags.Seed, "seed", 1, "the seed of the texts that a decoder writes")
	set.BoolVar(&flags.json, "json", false, "print JSON")
	figureFlag(cmd, &flags.path)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("swap", completeSpecs("swiglu", "geglu", "reglu")))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("layers", cobra.NoFileCompletions))
	return cmd
}

func (flags *inspectFlags) run(cmd *cobra.Command, args []string) (err error) {
	if flags.Dir = args[0]; len(args) > 1 {
		flags.IDsPath = args[1]
	}
	if flags.Swaps, err = explain.ParseAll(flags.swaps); err != nil {
		return err
	}
	draw := cmd.Flags().Changed("output")
	if draw {
		if err := inspect.CheckFigure(flags.path, len(flags.Swaps)); err != nil {
			return err
		}
	}
	report, err := inspect.Run(cmd.Context(), flags.Request)
	if err != nil {
		return err
	}
	write := report.WriteText
	if flags.json {
		write = report.WriteJSON
	}
	// The report comes first, so that a long run is not lost if its figure fails.
	if err := write(cmd.OutOrStdout()); err != nil || !draw {
		return err
	}
	figure, err := report.Figure()
	if err != nil {
		return err
	}
	return figure.Save(cmd.Context(), flags.path)
}
