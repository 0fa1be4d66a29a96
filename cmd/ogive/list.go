package main

import (
	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/list"
	"github.com/ogive-go/ogive/internal/spec"
)

type listFlags struct{ print func(list.Table) error }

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
	flags.print = addFormatFlags(cmd, list.Table.WriteText,
		format[list.Table]{"json", "print JSON", list.Table.WriteJSON},
		format[list.Table]{"csv", "print CSV, with unrounded numbers", list.Table.WriteCSV},
		format[list.Table]{"markdown", "print a Markdown table", list.Table.WriteMarkdown})
	return cmd
}

func (flags *listFlags) run(_ *cobra.Command, args []string) error {
	activations, err := explain.ParseAll(args)
	if err != nil {
		return err
	}
	table, err := list.New(activations)
	if err != nil {
		return err
	}
	return flags.print(table)
}
