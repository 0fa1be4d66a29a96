package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

// A format is a flag, such as --json, that prints a command's result in another form than text.
type format[Result any] struct {
	flag, usage string
	write       func(Result, io.Writer) error
}

// addFormatFlags declares a flag for each format, and refuses two at once.
// It returns the function that prints a result as the flags ask.
func addFormatFlags[Result any](cmd *cobra.Command, writeText func(Result, io.Writer) error, formats ...format[Result]) func(Result) error {
	isSet := make([]bool, len(formats))
	for i, f := range formats {
		cmd.Flags().BoolVar(&isSet[i], f.flag, false, f.usage)
	}
	chosen := format[Result]{write: writeText}
	cmd.PreRunE = func(*cobra.Command, []string) error {
		for i, f := range formats {
			if isSet[i] && chosen.flag != "" {
				return usageError(cmd, fmt.Errorf("choose --%s or --%s, not both", chosen.flag, f.flag))
			} else if isSet[i] {
				chosen = f
			}
		}
		return nil
	}
	return func(r Result) error { return chosen.write(r, cmd.OutOrStdout()) }
}
