package main

import (
	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/render/chart"
)

// choiceFlag adds a flag of text that the shell completes with the choices, and never with a file's name.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, choices []string) {
	cmd.Flags().StringVar(value, name, *value, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// figureFlag adds -o, the file to draw to.
func figureFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", "", "draw to this `FILE`: .svg, .png or .pdf")
	cobra.CheckErr(cmd.MarkFlagFilename("output", chart.Formats...))
}
