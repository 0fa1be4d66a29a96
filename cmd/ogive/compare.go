package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/setup"
	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/spec"
)

type compareFlags struct {
	experimentFlags
	reportFlags
	activations []string
	baseline    string
}

func compareCommand() *cobra.Command {
	var flags compareFlags
	cmd := &cobra.Command{
		Use:   "compare [FILE] [--target COLUMN | --arch ARCH]",
		Short: "Find out on your data which activation is better, or that none is",
		Long: `Train the same network with each activation, on the same splits of your data.
Each activation is then found better than the baseline, worse, equivalent or
inconclusive. With no FILE it uses a built-in set of handwritten digits. It
estimates its time and memory first. Ctrl-C reports what has finished.

` + experimentHelp,
		Example: `  ogive compare
  ogive compare churn.csv --target churned -o report.html
  ogive compare houses.tsv.gz --target price --activations relu,gelu,prelu --json
  ogive compare visits.csv --target outcome --group patient --baseline gelu
  ogive compare --activations 'relu,x*sigmoid(b*x); learn b=1'
  ogive compare train.npz --test test.npz --hidden 256,128,64
  ogive compare images.npz --arch cnn
  ogive compare book.txt --arch transformer-decoder --activations gelu,relu2,swiglu`,
		Args: oneFileAtMost,
		RunE: flags.run,
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringArrayVar(&flags.activations, "activations", nil, "the `SPECS` to compare: names, formulas, prelu, or gated units such as swiglu and gated(mish) (default "+
		strings.Join(trial.DefaultActivations, ", ")+" for an MLP, and fewer for the others)")
	set.StringVar(&flags.baseline, "baseline", "", "the `SPEC` that the others are compared with (default relu, or else the first)")
	for _, name := range []string{"activations", "baseline"} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, completeSpecs(spec.PReLU, "glu", "swiglu", "geglu", "reglu")))
	}
	flags.add(cmd, "Activations", "activations")
	flags.addReportFlags(cmd)
	return cmd
}

// check finds every error that can be found before the data is read.
func (flags *compareFlags) check(cmd *cobra.Command, args []string) error {
	if err := console.CheckChoice("arch", flags.Arch, network.Archs); err != nil {
		return err
	}
	if flags.activations == nil {
		flags.activations = []string{strings.Join(setup.RecipeFor(flags.Arch).Activations, ",")}
	}
	specs, err := explain.Split(flags.activations)
	if err != nil {
		return err
	}
	if err := flags.SetArms(specs, flags.baseline); err != nil {
		return err
	}
	if err := flags.complete(cmd); err != nil {
		return err
	}
	return flags.checkPage(cmd, append([]string{flags.input.Test}, args...))
}

func (flags *compareFlags) run(cmd *cobra.Command, args []string) error {
	if err := flags.check(cmd, args); err != nil {
		return err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(100)) // open changes it
	ctx := cmd.Context()
	experiment, err := flags.open(cmd, args)
	if err != nil {
		return err
	}
	r := experiment.Report()
	r.Version, r.Command, r.Forecast = version(), commandLine(cmd, args, experiment.Config), experiment.Forecast()
	allowGarbage(r.Forecast, 50e6)
	if err := r.WritePlan(flags.log(cmd)); err != nil {
		return err
	}

	defer savePartialWork()()
	var progress trial.Progress
	runs := len(r.Config.Arms) * r.Config.Seeds
	hide := showProgress(cmd.ErrOrStderr(), func(spent time.Duration) string { return progressLine(&progress, runs, spent) })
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
