package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/metric"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/tabular"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/file/wholefile"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/spec"
)

type compareFlags struct {
	tabular.Config
	table       dataset.Options
	activations []string
	baseline    string
	page        wholefile.Output
	json        bool
}

func compareCommand() *cobra.Command {
	flags := compareFlags{Config: tabular.Default(), page: wholefile.Output{Kind: wholefile.HTML}}
	cmd := &cobra.Command{
		Use:   "compare [FILE --target COLUMN]",
		Short: "Find out on your data which activation is better, or that none is",
		Long: `Train the same multilayer perceptron with each activation, on the same splits of
a table, until it stops improving. Each activation is then found better than the
baseline, worse, equivalent or inconclusive. With no FILE it uses a built-in set
of handwritten digits. Ctrl-C reports what has finished.

` + tableHelp,
		Example: `  ogive compare
  ogive compare churn.csv --target churned -o report.html
  ogive compare houses.tsv.gz --target price --activations relu,gelu,prelu --json
  ogive compare visits.csv --target outcome --group patient --baseline gelu
  ogive compare --activations 'relu,x*sigmoid(b*x); learn b=1'
  ogive compare train.npz --test test.npz --hidden 256,128,64`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return usageError(cmd, fmt.Errorf("want one FILE at most, not %d arguments", len(args)))
			}
			return nil
		},
		RunE: flags.run,
	}
	set := cmd.Flags()
	set.SortFlags = false
	addTableFlags(cmd, &flags.table)
	set.StringArrayVar(&flags.activations, "activations", nil, "`SPECS`, formulas or prelu (default "+strings.Join(trial.DefaultActivations, ",")+")")
	set.StringVar(&flags.baseline, "baseline", "", "the `SPEC` that the others are compared with (default relu, or else the first)")
	for _, name := range []string{"activations", "baseline"} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, completeSpecs(spec.PReLU)))
	}
	addExperimentFlags(cmd, &flags.Config)
	set.BoolVar(&flags.json, "json", false, "print JSON")
	set.StringVarP(&flags.page.Path, "output", "o", "", "also write a report to this .html `FILE`")
	cobra.CheckErr(cmd.MarkFlagFilename("output", "html"))
	return cmd
}

// addExperimentFlags adds the flags that describe the network, its training and its testing.
func addExperimentFlags(cmd *cobra.Command, c *tabular.Config) {
	set := cmd.Flags()
	choiceFlag(cmd, &c.Metric, "metric", strings.Join(metric.Keys(), ", ")+" (default: chosen to suit the target)", metric.Keys())
	set.Float64Var(&c.Margin, "margin", 0, "the `difference` in score that is too small to matter (default 0.01; for a loss, 1% of guessing's)")
	choiceFlag(cmd, &c.Split, "split", "hold out random rows, or whole blocks of time: random or time (default: time for a time series)", tabular.Splits)
	set.IntSliceVar(&c.Hidden, "hidden", c.Hidden, "the `WIDTHS` of the hidden layers")
	choiceFlag(cmd, &c.Norm, "norm", "normalisation before each activation: "+strings.Join(network.Norms, ", "), network.Norms)
	set.Float64Var(&c.Dropout, "dropout", 0, "the `rate` of dropout after each activation; selu gets alpha dropout")
	choiceFlag(cmd, &c.Init, "init", "initial weights: "+strings.Join(network.Inits, ", ")+"; auto scales them to suit each activation", network.Inits)
	set.IntVar(&c.Epochs, "epochs", 0, "the most passes over the training rows (default 200 to 5000, by the table's size)")
	set.IntVar(&c.Batch, "batch", 0, "rows in a batch (default 32 to 128, by the table's size)")
	choiceFlag(cmd, &c.Optimizer, "optimizer", "adam, or sgd with momentum 0.9", trial.Optimizers)
	set.Float64Var(&c.Rate, "lr", 0, "one learning `rate` for all (default: validation chooses one for each)")
	choiceFlag(cmd, &c.Schedule, "schedule", "plateau lowers the rate and stops once the score stops improving; constant runs all --epochs at one rate", trial.Schedules)
	set.Float64Var(&c.WeightDecay, "weight-decay", 0, "the `strength` of weight decay, which with adam is AdamW's")
	set.Float64Var(&c.Clip, "clip", 0, "limit the gradient to this `norm`")
	set.IntVar(&c.Seeds, "seeds", 0, "how many splits to train on (default 10, or 5 for a large table)")
	set.Uint64Var(&c.Seed, "seed", c.Seed, "the seed of the splits, the weights and the batches")
}

// check finds every error that can be found before the table is read.
func (flags *compareFlags) check(cmd *cobra.Command, args []string) error {
	for _, name := range []string{"epochs", "batch", "seeds", "lr", "margin"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	if flags.activations == nil {
		flags.activations = []string{strings.Join(trial.DefaultActivations, ",")}
	}
	specs, err := explain.Split(flags.activations)
	if err != nil {
		return err
	}
	if err := flags.SetArms(specs, flags.baseline); err != nil {
		return err
	}
	if err := flags.Check(); err != nil || !cmd.Flags().Changed("output") {
		return err
	}
	if ext := strings.ToLower(filepath.Ext(flags.page.Path)); ext != ".html" && ext != ".htm" {
		return fmt.Errorf("-o writes a web page, so its name must end in .html, which %q does not", flags.page.Path)
	}
	flags.page.Inputs = append([]string{flags.table.Test}, args...)
	return flags.page.Check()
}

func (flags *compareFlags) load(ctx context.Context, args []string) (*dataset.Data, error) {
	if len(args) == 0 {
		return dataset.Digits(ctx, flags.table)
	}
	return dataset.Load(ctx, args[0], flags.table)
}

func (flags *compareFlags) run(cmd *cobra.Command, args []string) error {
	if err := flags.check(cmd, args); err != nil {
		return err
	}
	// By default the heap may grow to twice what is live, which here is mostly the table.
	defer debug.SetGCPercent(debug.SetGCPercent(5))
	ctx := cmd.Context()
	data, err := flags.load(ctx, args)
	if err != nil {
		return err
	}
	if data.Rows() > tabular.LargeTable {
		debug.FreeOSMemory()
	} else {
		debug.SetGCPercent(30) // a small heap would otherwise be collected too often
	}
	experiment, err := tabular.New(data, flags.Config)
	if err != nil {
		return err
	}
	r := experiment.Report()
	r.Version, r.Command = version(), commandLine(cmd, args, flags.activations, r.Config)
	plan := cmd.OutOrStdout()
	if flags.json {
		plan = cmd.ErrOrStderr()
	}
	if err := r.WritePlan(plan); err != nil {
		return err
	}

	defer savePartialWork()()
	var progress trial.Progress
	runs := len(r.Config.Arms) * r.Config.Seeds
	hide := showProgress(cmd.ErrOrStderr(), &progress, runs)
	r.Result = trial.Run(ctx, experiment.Problem, r.Config, &progress)
	hide()
	if len(r.Result.Arms) == 0 {
		return ctx.Err()
	}
	// The page comes first, since printing to a closed pipe ends the process.
	if err := errors.Join(flags.writePage(cmd, r), flags.print(cmd, r)); err != nil || !r.Result.Interrupted {
		return err
	}
	return fmt.Errorf("%w after %d of %d runs", errInterrupted, progress.Runs.Load(), runs)
}

func (flags *compareFlags) print(cmd *cobra.Command, r *report.Report) error {
	if flags.json {
		return console.WriteJSON(cmd.OutOrStdout(), r.JSON())
	}
	return r.WriteText(cmd.OutOrStdout())
}

// writePage writes the HTML report, if one was asked for. A partial report never replaces an earlier one.
func (flags *compareFlags) writePage(cmd *cobra.Command, r *report.Report) error {
	fill := func(file *os.File) error { return r.WriteHTML(file) }
	switch {
	case flags.page.Path == "":
		return nil
	case !r.Result.Interrupted:
		return flags.page.Write(context.WithoutCancel(cmd.Context()), fill)
	}
	path, err := flags.page.WritePartial(fill)
	if err == nil {
		cmd.PrintErrln("The partial report is in", path)
	}
	return err
}
