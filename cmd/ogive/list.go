package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/list"
	"github.com/ogive-go/ogive/internal/spec"
)

type listFlags struct{ json, csv, markdown bool }

func listCommand() *cobra.Command {
	var flags listFlags
	cmd := &cobra.Command{
		Use:   "list [SPEC...]",
		Short: "Tabulate the properties of every activation",
		Long: `Tabulate the properties of the activations that you name, or of all that have a
name. They are computed from the functions themselves, so they hold for any parameters.

For SPEC, see "ogive help specs".`,
		Example: `  ogive list
  ogive list elu "elu(2)" selu
  ogive list "max(x, sigmoid(x))" softcap
  ogive list relu gelu --markdown
  ogive list --csv`,
		ValidArgsFunction: completeSpecs(spec.PReLU),
		RunE:              flags.run,
	}
	cmd.Flags().BoolVar(&flags.json, "json", false, "print JSON")
	cmd.Flags().BoolVar(&flags.csv, "csv", false, "print CSV, with unrounded numbers")
	cmd.Flags().BoolVar(&flags.markdown, "markdown", false, "print a Markdown table")
	return cmd
}

func (flags *listFlags) run(cmd *cobra.Command, args []string) error {
	if flags.json && flags.csv || flags.markdown && (flags.json || flags.csv) {
		return usageError(cmd, errors.New("choose only one of --json, --csv and --markdown"))
	}
	activations, err := explain.ParseAll(args)
	if err != nil {
		return err
	}
	table, err := list.New(activations)
	switch out := cmd.OutOrStdout(); {
	case err != nil:
		return err
	case flags.json:
		return table.WriteJSON(out)
	case flags.csv:
		return table.WriteCSV(out)
	case flags.markdown:
		return table.WriteMarkdown(out)
	default:
		return table.WriteText(out)
	}
}
