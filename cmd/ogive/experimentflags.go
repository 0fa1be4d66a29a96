package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/setup"
	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// experimentHelp describes the architectures, and the FILE that each takes.
var experimentHelp = `--arch says which network to train, and so what FILE holds:

  mlp                  a table, or a folder of images
  cnn                  images
  transformer-encoder  images, which it cuts into patches
  transformer-decoder  any text file of up to 1 GiB, whose next byte it predicts

Images are a .npz file with the arrays x and y, with the channels first, last or
absent, or a folder with a subfolder of PNG or JPEG files for each class.

` + tableHelp

func oneFileAtMost(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return usageError(cmd, fmt.Errorf("want one FILE at most, not %d arguments", len(args)))
	}
	return nil
}

// experimentFlags describe the data, the network, its training and its testing, for every command that trains.
type experimentFlags struct {
	setup.Config
	input dataset.Options
}

// add declares the flags. In the help they follow the command's own, which have the given title and start with the flag first.
func (flags *experimentFlags) add(cmd *cobra.Command, title, first string) {
	groupFlags(cmd, map[string]string{first: title, "target": "Data", "metric": "Testing", "arch": "Network", "epochs": "Training", "json": "Output"})
	flags.Config = setup.Default()
	set, c := cmd.Flags(), &flags.Config
	addTableFlags(cmd, &flags.input)
	choiceFlag(cmd, &c.Metric, "metric", strings.Join(metric.Keys(), ", ")+" (default: chosen to suit the target)", metric.Keys())
	set.Float64Var(&c.Margin, "margin", 0, "the `difference` in score that is too small to matter (default 0.01; for a loss, 1% of the loss of guessing)")
	choiceFlag(cmd, &c.Split, "split", "hold out random rows, or whole blocks of time: random or time (default: time for a time series)", setup.Splits)
	set.IntVar(&c.Seeds, "seeds", 0, "how often to repeat the experiment, with a new split and new weights (default 10 for mlp on under 10,000 rows, and otherwise 5)")
	set.Uint64Var(&c.Seed, "seed", c.Seed, "the seed of the splits, the weights and the batches")
	addNetworkFlags(cmd, &c.Shape)
	addTrainingFlags(cmd, &c.Config)
}

func addNetworkFlags(cmd *cobra.Command, s *network.Shape) {
	set := cmd.Flags()
	choiceFlag(cmd, &s.Arch, "arch", "the network: "+strings.Join(network.Archs, ", "), network.Archs)
	set.IntSliceVar(&s.Hidden, "hidden", nil, "mlp: the `WIDTHS` of the hidden layers (default 128,128)")
	set.BoolVar(&s.Residual, "residual", false, "mlp: make each hidden layer a residual branch")
	set.IntSliceVar(&s.Channels, "channels", nil, "cnn: the `COUNTS` of channels of the 3×3 convolutions; pooling follows each run of equal ones (default 16,16,32,32)")
	set.IntVar(&s.Layers, "layers", 0, "transformers: the number of blocks (default 2)")
	set.IntVar(&s.Width, "width", 0, "transformers: the features of a token (default 64)")
	set.IntVar(&s.Heads, "heads", 0, "transformers: the heads of attention (default 4)")
	set.IntVar(&s.Context, "context", 0, "transformer-decoder: the `bytes` in a window of text (default 64)")
	set.IntVar(&s.Patch, "patch", 0, "transformer-encoder: the side of a patch in `pixels` (default: a quarter of the image's)")
	choiceFlag(cmd, &s.Norm, "norm", "normalisation: "+strings.Join(network.Norms, ", ")+" (default none for mlp, batch for cnn, layer for transformers)", network.Norms)
	set.Float64Var(&s.Dropout, "dropout", 0, "the `rate` of dropout; selu gets alpha dropout, except in a Transformer")
	choiceFlag(cmd, &s.Init, "init", "initial weights: "+strings.Join(network.Inits, ", ")+"; auto suits them to the activation and the network", network.Inits)
}

func addTrainingFlags(cmd *cobra.Command, c *trial.Config) {
	set := cmd.Flags()
	set.IntVar(&c.Epochs, "epochs", 0, "passes over the training data; for mlp, the most (default 200 to 5000, by the table's size)")
	set.IntVar(&c.Steps, "steps", 0, fmt.Sprintf("train for exactly this many batches, in place of --epochs (default %d for cnn, %d for transformers)",
		setup.RecipeFor(network.CNN).Steps, setup.RecipeFor(network.Decoder).Steps))
	set.IntVar(&c.Batch, "batch", 0, "examples in a batch (default 32 to 128 rows by the table's size, 32 images, or 12 windows of text)")
	choiceFlag(cmd, &c.Optimizer, "optimizer", "adam, or sgd with momentum 0.9", trial.Optimizers)
	set.Float64Var(&c.Rate, "lr", 0, "one learning `rate` for all (default: validation chooses one for each)")
	choiceFlag(cmd, &c.Schedule, "schedule", "plateau lowers the rate and stops once the score stops improving; cosine warms it up and lowers it "+
		"over a fixed length; constant holds it (default plateau for mlp without --steps, and otherwise cosine)", trial.Schedules)
	set.Float64Var(&c.WeightDecay, "weight-decay", 0, "the `strength` of weight decay, which with adam is AdamW's (default 0.1 for transformers, and otherwise 0)")
	set.Float64Var(&c.Clip, "clip", 0, "limit the gradient to this `norm`; 0 sets no limit (default 1 for transformers, and otherwise 0)")
}

// complete applies the architecture's defaults, and finds every error that can be found before the data is read.
// The arms must have been set.
func (flags *experimentFlags) complete(cmd *cobra.Command) (err error) {
	for _, name := range []string{"epochs", "steps", "batch", "seeds", "lr", "margin", "layers", "width", "heads", "context", "patch", "size"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	recipe := setup.RecipeFor(flags.Arch)
	if !cmd.Flags().Changed("weight-decay") && flags.Optimizer == "adam" { // as SGD's penalty, the same strength would be far too much
		flags.WeightDecay = recipe.WeightDecay
	}
	if !cmd.Flags().Changed("clip") {
		flags.Clip = recipe.Clip
	}
	flags.Config, err = flags.Complete()
	return err
}

// open reads the data that args names, and sets up its experiment. It leaves the garbage collector set to suit that.
func (flags *experimentFlags) open(cmd *cobra.Command, args []string) (*setup.Experiment, error) {
	path := ""
	if len(args) > 0 {
		if path = args[0]; path == "" {
			return nil, errors.New("the name of the FILE is empty")
		}
	}
	// By default the heap may grow to twice what is live, which here is mostly the data.
	debug.SetGCPercent(30)
	experiment, err := setup.Open(cmd.Context(), path, flags.input, flags.Config)
	if err == nil && experiment.Problem.LargeSplits {
		debug.SetGCPercent(5) // which would be too often for a small heap
	}
	return experiment, err
}

// allowGarbage lets the heap of an experiment of under small bytes grow to three times what is live, and raises its forecast to match.
// Each training leaves a network behind, so the collector would otherwise run after nearly every one.
func allowGarbage(f *report.Forecast, small float64) {
	if f.Bytes < small {
		debug.SetGCPercent(200)
		f.Bytes *= 1.5
	}
}
