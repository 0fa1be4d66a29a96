package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ogive-go/ogive/internal/experiment/network"
	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/experiment/search"
	"github.com/ogive-go/ogive/internal/experiment/search/folder"
	"github.com/ogive-go/ogive/internal/experiment/search/space"
	"github.com/ogive-go/ogive/internal/experiment/setup"
	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/render/console"
	"github.com/ogive-go/ogive/internal/spec"
)

type searchFlags struct {
	experimentFlags
	reportFlags
	search search.Settings
	from   []string // lists of specs
	dir    string
}

func searchCommand() *cobra.Command {
	var flags searchFlags
	unary, binary := space.Operators()
	cmd := &cobra.Command{
		Use:   "search [FILE] [--target COLUMN | --arch ARCH]",
		Short: "Search thousands of formulas for an activation that suits your data",
		Long: `Give thousands of formulas a short training, and the best of them longer ones.
A few finalists are then tested against the best functions of the catalogue, on
data that was set aside before the search. The verdict rests on that test alone.
With no FILE it uses a built-in set of handwritten digits.

With --dir, every finished training is kept, and the same command resumes. With
more --seeds, it adds to the final test.

Formulas are made of operators. Each layer learns its own value of their b.
A unit applies a unary operator to each of two inputs, and joins them with a binary
one. A formula is one unit on x, or a second unit that takes the first as an input.

` + operatorTable(unary) + "\n" + operatorTable(binary) + "\n" + experimentHelp,
		Example: `  ogive search data.csv --target y --dir run -o report.html
  ogive search data.csv --target y --budget 10m --from 'snake,x*tanh(x)'
  ogive search data.csv --target y --operators sin,cos,scale,add,mul
  ogive search images.npz --arch cnn --candidates 2000 --dir run --shard 3/8`,
		Args: oneFileAtMost,
		RunE: flags.run,
	}
	set, s := cmd.Flags(), &flags.search
	set.SortFlags = false
	set.IntVar(&s.Candidates, "candidates", 0, "how many distinct formulas to train (default: thousands for a small network, and fewer for a costly one)")
	set.DurationVar(&s.Budget, "budget", 0, "fit the search into this `time`, such as 10m or 2h")
	set.StringArrayVar(&flags.from, "from", nil, "also train and breed from these `SPECS`")
	set.StringSliceVar(&s.Operators, "operators", nil, "use only these `NAMES`; naming only unary ones keeps every binary one, and the reverse")
	set.IntVar(&s.ShortSteps, "short-steps", 0, "the batches in a short training (default 200, or a quarter of a full training if that is less)")
	set.IntVar(&s.Finalists, "finalists", search.DefaultFinalists, "how many formulas to test")
	set.StringVar(&flags.dir, "dir", "", "keep every finished training in this `FOLDER`, and resume from it")
	set.Var(&s.Shard, "shard", "train only share I of N into --dir; a run without --shard finishes the search")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("from", completeSpecs(spec.PReLU)))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("operators", cobra.FixedCompletions(space.Names(slices.Concat(unary, binary)), cobra.ShellCompDirectiveNoFileComp)))
	cobra.CheckErr(cmd.MarkFlagDirname("dir"))
	flags.add(cmd, "Search", "candidates")
	cmd.Flag("seeds").Usage = "how many trainings of each finalist to test (default 10 for mlp on under 10,000 rows, and otherwise 5)"
	flags.addReportFlags(cmd)
	return cmd
}

// operatorTable lists operators in three columns, each with its formula unless that only calls it.
func operatorTable(operators []space.Definition) (text string) {
	const columns, width = 3, 30
	for row := range slices.Chunk(operators, columns) {
		line := "  "
		for i, o := range row {
			if line = console.Pad(line, 2+i*width) + o.Name; o.Body != o.Name+"(x)" && o.Body != o.Name {
				line += ": " + o.Body
			}
		}
		text += line + "\n"
	}
	return text
}

// check finds every error that can be found before the data is read.
func (flags *searchFlags) check(cmd *cobra.Command, args []string) (err error) {
	for _, name := range []string{"candidates", "budget", "short-steps", "dir", "operators"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == flag.DefValue {
			return fmt.Errorf("--%s must not be zero or empty", name)
		}
	}
	if flags.search.Shard.Count > 0 && flags.dir == "" {
		return errors.New("--shard needs a --dir that all the shards share")
	}
	if flags.from != nil {
		if flags.search.From, err = explain.Split(flags.from); err != nil {
			return fmt.Errorf("--from: %w", err)
		}
	}
	flags.search.KeepSign, flags.search.EverySeed = flags.Arch == network.CNN, cmd.Flags().Changed("seeds")
	if err := flags.search.Check(); err != nil {
		return err
	}
	if err := flags.SetArms([]string{"relu"}, ""); err != nil { // a stand-in, until the search has found the arms
		return err
	}
	if err := flags.complete(cmd); err != nil {
		return err
	}
	return flags.checkPage(cmd, append([]string{flags.input.Test}, args...))
}

func (flags *searchFlags) run(cmd *cobra.Command, args []string) error {
	if err := flags.check(cmd, args); err != nil {
		return err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(100)) // open changes it
	experiment, err := flags.open(cmd, args)
	if err != nil {
		return err
	}
	experiment.HoldOut()
	s, err := search.New(experiment.Problem, experiment.Config.Config, flags.search)
	if err != nil {
		return err
	}
	flags.Config, flags.search = experiment.Config, s.Settings // so that the flags show the defaults that were chosen
	kept, err := folder.Open(flags.dir, flags.identity(cmd, experiment))
	if err != nil {
		return err
	}
	plan := experiment.Report()
	plan.Version, plan.Command = version(), commandLine(cmd, args, experiment.Config)
	s.Describe(plan)
	if plan.Forecast, err = s.Forecast(experiment.Costs, kept); err != nil {
		return err
	}
	allowGarbage(plan.Forecast, 100e6) // its formulas are trees, which are slow to collect
	log := flags.log(cmd)
	if err := plan.WritePlan(log); err != nil {
		return err
	}

	defer savePartialWork()()
	result, err := watchSearch(cmd, s, kept, plan, log)
	if closeErr := kept.Close(); closeErr != nil {
		return closeErr
	}
	switch {
	case errors.Is(err, search.ErrShardDone):
		_, err = fmt.Fprintf(log, "\nShard %v added %s trainings to %s, and got as far as: %s.\nRun the same command without --shard to finish the search.\n",
			&s.Shard, console.Count(int(s.Progress.Trained.Load())), flags.dir, s.Progress.Round())
		return err
	case errors.Is(err, context.Canceled):
		return flags.interrupted(s, plan, log)
	case err != nil:
		return err
	}
	r := result.Report(plan)
	experiment.Config.Baseline = r.Config.Baseline
	r.Settings = experiment.Config
	// The page comes first, since printing to a closed pipe ends the process.
	return errors.Join(flags.writePage(cmd, r.Report), flags.print(cmd, r))
}

// watchSearch runs a search, and shows its progress and the leaders of each stage.
func watchSearch(cmd *cobra.Command, s *search.Search, kept *folder.Folder, plan *report.Report, log io.Writer) (*search.Result, error) {
	line := func(time.Duration) string {
		return fmt.Sprintf("%v, %v", kept.Clock().Round(time.Second), &s.Progress)
	}
	hide := showProgress(cmd.ErrOrStderr(), line)
	defer func() { hide() }()
	s.OnStage = func(stage search.Stage) {
		hide()
		_ = stage.WriteText(log, plan) // a log that cannot be written is no reason to lose the search
		hide = showProgress(cmd.ErrOrStderr(), line)
	}
	return s.Run(cmd.Context(), kept)
}

// interrupted shows the leaders so far. It gives no verdict, since they have not been tested.
func (flags *searchFlags) interrupted(s *search.Search, plan *report.Report, log io.Writer) error {
	if stage, ok := s.SoFar(); ok {
		_ = stage.WriteText(log, plan) // the terminal may be gone
	}
	if flags.dir == "" {
		return fmt.Errorf("%w before the final test had ended; with --dir, a search can resume", errInterrupted)
	}
	return fmt.Errorf("%w; the same command resumes from %s", errInterrupted, flags.dir)
}

// identity returns all that decides the trainings in a folder: the data, and the flags that are set.
// It leaves out the others, so that a later release may add flags, and --seeds, which only lengthens the final test.
func (flags *searchFlags) identity(cmd *cobra.Command, e *setup.Experiment) map[string]string {
	if flags.dir == "" {
		return nil
	}
	identity := map[string]string{folder.Data: e.Digest()}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if value := flag.Value.String(); value != flag.DefValue && !slices.Contains([]string{"dir", "shard", "json", "output", "test", "seeds"}, flag.Name) {
			identity[flag.Name] = strings.Trim(value, "[]")
		}
	})
	return identity
}

func (flags *searchFlags) print(cmd *cobra.Command, r search.Report) error {
	if !flags.json {
		return r.WriteText(cmd.OutOrStdout())
	}
	fields, err := r.JSON()
	if err != nil {
		return err
	}
	return console.WriteJSON(cmd.OutOrStdout(), fields)
}
