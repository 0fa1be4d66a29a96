package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/eval"
)

type evalFlags struct {
	dtype, span string
	json, csv   bool
}

func evalCommand() *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use:   "eval SPEC[,SPEC...] [X...]",
		Short: "Print the values and derivatives of activations",
		Long: `Print each activation's value and derivative (the column marked ') at the
numbers X, which may be negative, inf or nan, or at the points of --range.
Each x is first rounded to --dtype, and printed as rounded.

For SPEC, see "ogive help specs".`,
		Example: `  ogive eval gelu -2 -1 0 1 2
  ogive eval gelu,relu,sigmoid,tanh --range -4:4:21
  ogive eval torch:gelu,jax:gelu 1.5 --dtype float64
  ogive eval "leaky_relu(0.2)" -inf -1 nan --json`,
		Annotations: map[string]string{takesNumbers: "yes"},
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return completeSpec(typed)
		},
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.dtype, "dtype", "float32", "the `type` to compute in: "+strings.Join(eval.DTypes, ", "))
	cmd.Flags().StringVar(&flags.span, "range", "", "evaluate at N evenly spaced points, both ends included: `FROM:TO:N`")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print JSON")
	cmd.Flags().BoolVar(&flags.csv, "csv", false, "print CSV")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("dtype", cobra.FixedCompletions(eval.DTypes, cobra.ShellCompDirectiveNoFileComp)))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("range", cobra.NoFileCompletions))
	return cmd
}

func (flags *evalFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usageError(cmd, errors.New("name an activation, such as gelu"))
	}
	if flags.json && flags.csv {
		return usageError(cmd, errors.New("choose --json or --csv, not both"))
	}
	funcs, err := ogive.ParseList(strings.TrimSpace(args[0]))
	if err != nil {
		return err
	}
	x, err := flags.points(cmd, args[1:])
	if err != nil {
		return err
	}
	table, err := eval.Tabulate(funcs, x, flags.dtype)
	switch {
	case err != nil:
		return err
	case flags.json:
		return printJSON(cmd.OutOrStdout(), table)
	case flags.csv:
		return printCSV(cmd.OutOrStdout(), table)
	}
	return printColumns(cmd.OutOrStdout(), table)
}

func (flags *evalFlags) points(cmd *cobra.Command, numbers []string) ([]float64, error) {
	x := make([]float64, len(numbers))
	for i, text := range numbers {
		var err error
		if x[i], err = eval.ParseNumber(text); err != nil {
			if _, notSpec := ogive.Parse(text); notSpec == nil {
				return nil, fmt.Errorf("%w: join activations with commas, as in gelu,relu", err)
			}
			return nil, err
		}
	}
	switch ranged := cmd.Flags().Changed("range"); {
	case ranged == (len(x) > 0):
		return nil, usageError(cmd, errors.New("give either numbers or --range"))
	case !ranged:
		return x, nil
	}
	x, err := eval.ParseRange(flags.span)
	if err != nil {
		return nil, fmt.Errorf("--range %.40q: %w", strings.TrimSpace(flags.span), err)
	}
	return x, nil
}
