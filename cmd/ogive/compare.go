package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/file/wholefile"
	"github.com/ogive-go/ogive/internal/spec"
)

type compareFlags struct {
	trial.Config
	table                   dataset.Options
	activations             []string
	task, decimal, pagePath string
	json                    bool
}

var compareTasks = []string{string(dataset.Classification), string(dataset.Regression)}

func compareCommand() *cobra.Command {
	flags := compareFlags{Config: trial.Default()}
	cmd := &cobra.Command{
		Use:   "compare [FILE --target COLUMN]",
		Short: "Find out on your data which activation is better, or that none is",
		Long: fmt.Sprintf(`Train the same multilayer perceptron with each activation, on the same random
splits of a table, and say which differ from relu (or else the first named) by
more than luck. With no FILE it uses a built-in set of handwritten digits.

FILE is CSV or TSV with a header, which may be gzipped, or .npz with x and y.
Text becomes categories, and empty or NA cells are imputed. A column is left out
if it is text or named like an id and over nine in ten of its values differ, or
if its whole numbers count the rows. Ctrl-C reports what has finished.

The limits are %d million rows, %d columns, %d million cells and
%d categories in a column.`, dataset.MaxRows/1_000_000, dataset.MaxColumns, dataset.MaxCells/1_000_000, dataset.MaxCategories),
		Example: `  ogive compare
  ogive compare churn.csv --target churned -o report.html
  ogive compare houses.tsv.gz --target price --activations relu,gelu,prelu --json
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
	set.StringVar(&flags.table.Target, "target", "", "the `COLUMN` to predict")
	choiceFlag(cmd, &flags.task, "task", "classification or regression (default: from the target)", compareTasks)
	set.StringVar(&flags.table.Test, "test", "", "take the test rows from this `FILE`, not from each split")
	set.StringSliceVar(&flags.table.Ignore, "ignore", nil, "leave out these `COLUMNS`")
	set.StringSliceVar(&flags.table.Categorical, "categorical", nil, "read these `COLUMNS` as categories, spelled as they are")
	set.StringSliceVar(&flags.table.Numeric, "numeric", nil, "read these `COLUMNS` as numbers, even if they count the rows")
	choiceFlag(cmd, &flags.decimal, "decimal", `the decimal mark, "." or "," (default: from the file)`, []string{".", ","})
	set.StringArrayVar(&flags.activations, "activations", nil, "`SPECS` or prelu (default "+strings.Join(trial.DefaultActivations, ",")+")")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("activations", completeSpecs(spec.PReLU)))
	set.IntSliceVar(&flags.Hidden, "hidden", flags.Hidden, "the `WIDTHS` of the hidden layers")
	choiceFlag(cmd, &flags.Norm, "norm", "before each activation: "+strings.Join(network.Norms, ", "), network.Norms)
	set.Float64Var(&flags.Dropout, "dropout", 0, "the `rate` of dropout after each activation; selu gets alpha dropout")
	set.IntVar(&flags.Epochs, "epochs", 0, "passes over the training rows (default 15, or more for a small table)")
	set.IntVar(&flags.Batch, "batch", 0, "rows in a batch (default 32 to 128, by the table's size)")
	choiceFlag(cmd, &flags.Optimizer, "optimizer", "adam, or sgd with momentum 0.9", network.Optimizers)
	set.Float64Var(&flags.Rate, "lr", 0, "one learning `rate` for all (default: each its own, by validation)")
	set.Float64Var(&flags.Clip, "clip", 0, "limit the gradient to this `norm`")
	set.IntVar(&flags.Seeds, "seeds", 0, "how many random splits to train on (default 10, or 5 for a large table)")
	set.Uint64Var(&flags.Seed, "seed", flags.Seed, "the seed of the splits, the weights and the batches")
	set.BoolVar(&flags.json, "json", false, "print JSON")
	set.StringVarP(&flags.pagePath, "output", "o", "", "also write a report to this .html `FILE`")
	cobra.CheckErr(cmd.MarkFlagFilename("output", "html"))
	return cmd
}

// check refuses all that it can before the table is read.
func (flags *compareFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"epochs", "batch", "seeds", "lr"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	switch {
	case flags.task != "" && !slices.Contains(compareTasks, flags.task):
		return fmt.Errorf("--task must be classification or regression, not %.40q", flags.task)
	case flags.decimal == "." || flags.decimal == ",":
		flags.table.Decimal = flags.decimal[0]
	case flags.decimal != "":
		return fmt.Errorf(`--decimal must be "." or ",", not %.40q`, flags.decimal)
	}
	flags.table.Task = dataset.Task(flags.task)
	if flags.activations == nil {
		flags.activations = trial.DefaultActivations
	}
	specs, err := splitSpecs(flags.activations)
	if err != nil {
		return err
	}
	if flags.Arms, err = trial.ParseArms(specs); err != nil {
		return err
	}
	if cmd.Flags().Changed("output") {
		if err := checkPagePath(flags.pagePath); err != nil {
			return err
		}
	}
	return flags.Check()
}

// checkPagePath finds out now, and not after the training, whether the page can be written.
func checkPagePath(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".html" && ext != ".htm" {
		return fmt.Errorf("-o writes a web page, so its name must end in .html, which %q does not", path)
	}
	return wholefile.Output{Path: path, Kind: wholefile.HTML}.Check()
}

func (flags *compareFlags) run(cmd *cobra.Command, args []string) (err error) {
	if err := flags.check(cmd); err != nil {
		return err
	}
	ctx := cmd.Context()
	// By default the heap may grow to twice what is live, which here is mostly the table.
	defer debug.SetGCPercent(debug.SetGCPercent(30))
	r := report.Report{Version: version()}
	if len(args) == 0 {
		r.Data, err = dataset.Digits(ctx, flags.table)
	} else {
		r.Data, err = dataset.Load(ctx, args[0], flags.table)
	}
	if err != nil {
		return err
	}
	if r.Config, err = flags.For(r.Data); err != nil {
		return err
	}
	r.Command = flags.commandLine(cmd, args, r.Config)
	plan := cmd.OutOrStdout()
	if flags.json {
		plan = cmd.ErrOrStderr()
	}
	if err := r.WritePlan(plan); err != nil {
		return err
	}

	defer savePartialWork()()
	var progress trial.Progress
	hide := showProgress(cmd.ErrOrStderr(), &progress, len(r.Config.Arms)*r.Config.Seeds)
	r.Result = trial.Run(ctx, r.Data, r.Config, &progress)
	hide()
	if len(r.Result.Arms) == 0 {
		return ctx.Err()
	}
	if err := flags.write(cmd, &r); err != nil || !r.Result.Interrupted {
		return err
	}
	return fmt.Errorf("%w after %d of %d runs", errInterrupted, progress.Runs.Load(), len(r.Config.Arms)*r.Config.Seeds)
}

func (flags *compareFlags) write(cmd *cobra.Command, r *report.Report) (err error) {
	if flags.pagePath != "" {
		page, fill := wholefile.Output{Path: flags.pagePath, Kind: wholefile.HTML}, func(file *os.File) error { return r.WriteHTML(file) }
		if !r.Result.Interrupted {
			err = page.Write(context.WithoutCancel(cmd.Context()), fill)
		} else if page.Path, err = page.WritePartial(fill); err == nil {
			cmd.PrintErrln("The partial report is in", page.Path)
		}
	}
	if flags.json {
		return errors.Join(err, printIndented(cmd.OutOrStdout(), r.JSON()))
	}
	return errors.Join(err, r.WriteText(cmd.OutOrStdout()))
}

// commandLine returns a command that repeats the experiment, with the defaults that shape it written out.
func (flags *compareFlags) commandLine(cmd *cobra.Command, args []string, c trial.Config) string {
	words := []string{"ogive", "compare"}
	for _, path := range args {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		words = append(words, path)
	}
	settled := map[string]any{"activations": strings.Join(flags.activations, ","), "epochs": c.Epochs, "batch": c.Batch, "seeds": c.Seeds}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		value := flag.Value.String()
		if _, isList := flag.Value.(pflag.SliceValue); isList {
			value = value[1 : len(value)-1] // without its brackets
		}
		if chosen, ok := settled[flag.Name]; ok {
			words = append(words, "--"+flag.Name, fmt.Sprint(chosen))
		} else if flag.Name == "hidden" || flag.Name == "seed" || flag.Changed && flag.Name != "json" && flag.Name != "output" {
			words = append(words, "--"+flag.Name, value)
		}
	})
	for i, word := range words {
		if !bareWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// bareWord matches what a shell takes as it is.
var bareWord = regexp.MustCompile(`^[\w.,:/+-]+$`)
