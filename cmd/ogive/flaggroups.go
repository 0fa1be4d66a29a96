package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ogive-go/ogive/internal/render/console"
)

// groupFlags makes a command's help list its flags under headings. titles holds them, by the name of the flag that starts each group.
func groupFlags(cmd *cobra.Command, titles map[string]string) {
	cmd.Flags().SortFlags = false
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		var groups []*pflag.FlagSet
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if title, ok := titles[flag.Name]; ok {
				groups = append(groups, pflag.NewFlagSet(title, pflag.ContinueOnError))
			}
			groups[len(groups)-1].AddFlag(flag)
		})
		text := fmt.Sprintf("Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		for _, group := range groups {
			group.SortFlags = false
			text += fmt.Sprintf("\n%s:\n%s", group.Name(), group.FlagUsagesWrapped(console.Width))
		}
		_, err := io.WriteString(cmd.OutOrStderr(), text)
		return err
	})
}
