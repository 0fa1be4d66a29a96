package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/file/apply"
	"github.com/ogive-go/ogive/internal/spec"
)

func applyCommand() *cobra.Command {
	var axis int
	cmd := &cobra.Command{
		Use:   "apply SPEC IN.npy OUT.npy",
		Short: "Apply an activation or softmax to a NumPy file",
		Long: `Apply an activation, softmax or log_softmax to a NumPy file of float16, float32
or float64. The result keeps the type, shape and order. The file is streamed,
so it may be larger than memory.

OUT is written whole or not at all. It may be IN or another .npy file, but never
replaces a file of any other kind. For SPEC, see "ogive help specs".`,
		Example: `  ogive apply gelu hidden.npy out.npy
  ogive apply "leaky_relu(0.2)" x.npy x.npy
  ogive apply softmax --axis 1 logits.npy probabilities.npy`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 3 {
				return usageError(cmd, fmt.Errorf("apply takes three arguments, SPEC IN.npy OUT.npy, but got %d", len(args)))
			}
			return nil
		},
		ValidArgsFunction: completeApply,
		RunE: func(cmd *cobra.Command, args []string) error {
			var chosen *int
			if cmd.Flags().Changed("axis") {
				chosen = &axis
			}
			op, err := apply.ParseOp(args[0], chosen)
			if err != nil {
				return err
			}
			return apply.File(cmd.Context(), op, args[1], args[2])
		},
	}
	cmd.Flags().IntVar(&axis, "axis", -1, "the axis of softmax and log_softmax; a negative one counts from the end")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("axis", cobra.NoFileCompletions))
	return cmd
}

func completeApply(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	switch len(args) {
	case 0:
		return completeSpec(typed, spec.Softmax, spec.LogSoftmax)
	case 1, 2:
		return []string{"npy"}, cobra.ShellCompDirectiveFilterFileExt
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}
