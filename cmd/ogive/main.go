// Ogive explains neural-network activation functions, finds which suits a network
// and its data, and applies them to NumPy files. Run "ogive help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/engine/headroom"
)

const (
	exitFailure     = 1
	exitInterrupted = 130 // what a shell reports after Ctrl-C
)

// errInterrupted is returned by a command that was interrupted, and has reported its partial
// results. A command that has written nothing returns its context's error instead.
var errInterrupted = errors.New("interrupted")

func init() { cobra.EnableCommandSorting = false }

func main() {
	headroom.Enforce()
	os.Exit(run(interruptible(), os.Args[1:], os.Stdout, os.Stderr))
}

// run executes a command line, and returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	root := rootCommand()
	root.SetArgs(shieldNegatives(root, args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("%w; nothing was written", errInterrupted)
	}
	root.PrintErrln("ogive:", oneLine(strings.TrimPrefix(err.Error(), "ogive: ")))
	if errors.Is(err, errInterrupted) {
		return exitInterrupted
	}
	return exitFailure
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ogive",
		Short: "Explain, choose and apply neural-network activation functions",
		Example: `  ogive show gelu
  ogive eval gelu -2 -1 0 1 2
  ogive compare
  ogive help specs`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	addGroup := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	addGroup("Explain activations:", listCommand(), showCommand(), plotCommand(), evalCommand(), adviseCommand(), depthCommand())
	addGroup("Test them on your data:", compareCommand(), searchCommand())
	addGroup("Run them on models and files:", inspectCommand(), applyCommand(), ffnCommand())
	root.AddCommand(versionCommand(), specsTopic())
	return root
}

// usageError adds where to find help to an error in the command line.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w (see \"%s --help\")", err, cmd.CommandPath())
}

// oneLine replaces line breaks and other control characters, which a file's
// name may hold, with spaces.
func oneLine(message string) string {
	return strings.Join(strings.FieldsFunc(message, unicode.IsControl), " ")
}
