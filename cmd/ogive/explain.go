package main

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/render/chart"
	"github.com/ogive-go/ogive/internal/spec"
)

// explainCommands returns the commands that explain activations and help to choose one.
func explainCommands() []*cobra.Command {
	return []*cobra.Command{listCommand(), showCommand(), plotCommand(), adviseCommand(), depthCommand()}
}

// maxSpecs limits how many activations one of those commands takes.
const maxSpecs = 64

// splitSpecs takes specs separated by spaces, commas or both.
func splitSpecs(args []string) ([]string, error) {
	var specs []string
	for _, arg := range args {
		specs = append(specs, spec.Split(strings.TrimSuffix(arg, ","))...)
	}
	if len(specs) > maxSpecs {
		return nil, fmt.Errorf("%d activations are more than the limit of %d", len(specs), maxSpecs)
	}
	return specs, nil
}

func parseFuncs(args []string) ([]ogive.Func, error) {
	specs, err := splitSpecs(args)
	if err != nil {
		return nil, err
	}
	funcs := make([]ogive.Func, len(specs))
	for i, text := range specs {
		if funcs[i], err = ogive.Parse(text); err != nil {
			return nil, err
		}
	}
	return funcs, nil
}

func completeSpecs(extra ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return completeSpec(typed, extra...)
	}
}

// choiceFlag adds a flag that takes one of a few words.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, choices []string) {
	cmd.Flags().StringVar(value, name, *value, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func figureFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", "", "draw to this `FILE`: .svg, .png or .pdf")
	cobra.CheckErr(cmd.MarkFlagFilename("output", chart.Formats...))
}

func saveFigure(cmd *cobra.Command, figure *chart.Figure, path string) error {
	// Stop in good order, so that the temporary file is removed.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return figure.Save(ctx, path)
}
