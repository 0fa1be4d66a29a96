package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/eval"
	"github.com/ogive-go/ogive/internal/spec"
)

type evalFlags struct {
	eval.Inputs
	span  string
	print func(eval.Table) error
}

func evalCommand() *cobra.Command {
	flags := evalFlags{Inputs: eval.Inputs{DType: "float32"}}
	cmd := &cobra.Command{
		Use:   "eval SPEC[,SPEC...] [X...]",
		Short: "Print the values and derivatives of activations",
		Long: `Print each activation's value and derivative (the column marked ') at the
numbers X, which may be negative, inf or nan, or at the points of --range.
Each x is first rounded to --dtype, and printed as rounded.

softmax and log_softmax take all the numbers as one vector, and a gated unit
takes them as its gates. The derivative is that of each value by its own x.

For SPEC, see "ogive help specs".`,
		Example: `  ogive eval gelu -2 -1 0 1 2
  ogive eval gelu,relu,sigmoid,tanh --range -4:4:21
  ogive eval softmax 1 2 3
  ogive eval swiglu -1 1 --up 2
  ogive eval torch:gelu,jax:gelu 1.5 --dtype float64
  ogive eval "leaky_relu(0.2)" -inf -1 nan --json`,
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return completeSpec(typed, explain.OtherNames...)
		},
		RunE: flags.run,
	}
	choiceFlag(cmd, &flags.DType, "dtype", "the `type` to compute in: "+strings.Join(eval.DTypes, ", "), eval.DTypes)
	choiceFlag(cmd, &flags.span, "range", "evaluate at N evenly spaced points, both ends included: `FROM:TO:N`", nil)
	cmd.Flags().Float64Var(&flags.Up, "up", 1, "the `number` that a gated unit multiplies its gate's function by")
	flags.print = addFormatFlags(cmd, eval.Table.WriteText,
		format[eval.Table]{"json", "print JSON", eval.Table.WriteJSON}, format[eval.Table]{"csv", "print CSV", eval.Table.WriteCSV})
	return cmd
}

func (flags *evalFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usageError(cmd, errors.New("name an activation, such as gelu"))
	}
	activations, err := explain.ParseEach(spec.Split(strings.TrimSpace(args[0])))
	if err != nil {
		return err
	}
	isGated := func(a explain.Activation) bool { return a.Kind == explain.Gated }
	if cmd.Flags().Changed("up") && !slices.ContainsFunc(activations, isGated) {
		return usageError(cmd, errors.New("--up is only for gated units, such as swiglu"))
	}
	if flags.X, err = eval.ParsePoints(args[1:]); err != nil {
		return err
	}
	switch ranged := cmd.Flags().Changed("range"); {
	case ranged == (len(flags.X) > 0):
		return usageError(cmd, errors.New("give either numbers or --range"))
	case ranged:
		if flags.X, err = eval.ParseRange(flags.span); err != nil {
			return fmt.Errorf("--range %.40q: %w", flags.span, err)
		}
	}
	table, err := eval.Tabulate(activations, flags.Inputs)
	if err != nil {
		return err
	}
	return flags.print(table)
}
