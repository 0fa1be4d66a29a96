package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ogive-go/ogive/internal/explain/guide"
	"github.com/ogive-go/ogive/internal/render/console"
)

var traitFlags = []struct{ name, usage string }{
	{guide.NoNorm, "the network is deep and has no normalisation layers"},
	{guide.Normalised, "the network has batch or layer normalisation"},
	{guide.Dying, "you have seen units die"},
	{guide.Noisy, "the data is noisy or has outliers"},
	{guide.SmallData, "the data set is small"},
}

func adviseCommand() *cobra.Command {
	var situation guide.Situation
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "advise",
		Short: "Recommend an activation for a layer, with reasons and references",
		Long: `Recommend an activation, with its initialisation and dropout, for the hidden
layers of an architecture or for the output layer of a task.

  --arch  ` + strings.Join(guide.Archs[:4], ", ") + `,
          ` + strings.Join(guide.Archs[4:], ", ") + `
          (lstm and gru mean rnn)
  --task  ` + strings.Join(guide.Tasks, ", "),
		Example: `  ogive advise --arch transformer-decoder
  ogive advise --arch cnn --no-norm --dying
  ogive advise --layer output --task multilabel
  ogive advise --task bounded --bounds -1:1`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError(cmd, errors.New("describe the layer with flags, such as --arch cnn or --task binary"))
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	choiceFlag(cmd, &situation.Layer, "layer", "the `LAYER`: hidden or output (default hidden, or output if there is a --task)", guide.Layers)
	choiceFlag(cmd, &situation.Arch, "arch", "the architecture `ARCH`, for hidden layers (default mlp)", guide.Archs)
	choiceFlag(cmd, &situation.Task, "task", "the `TASK`, for the output layer", guide.Tasks)
	choiceFlag(cmd, &situation.Bounds, "bounds", "the range of a bounded task, `LO:HI`; one may be inf", nil)
	traits := make([]bool, len(traitFlags))
	for i, flag := range traitFlags {
		cmd.Flags().BoolVar(&traits[i], flag.name, false, flag.usage)
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "normalized", guide.Normalised, 1))
	})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		for i, flag := range traitFlags {
			if traits[i] {
				situation.Traits = append(situation.Traits, flag.name)
			}
		}
		advice, err := guide.Advise(situation)
		switch {
		case err != nil:
			return err
		case asJSON:
			return console.WriteJSON(cmd.OutOrStdout(), advice)
		}
		return advice.WriteText(cmd.OutOrStdout())
	}
	return cmd
}
