package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/render/console"
)

// shieldNegatives puts a space before each argument that is a negative number or
// a formula such as -x^2. The flag parser would read it as one-letter flags.
func shieldNegatives(root *cobra.Command, args []string) []string {
	line := args
	if len(line) > 0 && strings.HasPrefix(line[0], cobra.ShellCompRequestCmd) {
		line = line[1:]
	}
	shielded := append([]string{}, args...) // never nil, or cobra would read os.Args
	cmd, _, err := root.Find(line)
	if err != nil {
		return shielded
	}
	cmd.InitDefaultHelpFlag()
	onlyFirstIsSpec := cmd.Name() == "apply" // the others are paths, which a space would change
	if !onlyFirstIsSpec && !strings.Contains(cmd.Use, "SPEC") {
		return shielded
	}
	positional := -1 // not counting the command's name
	for i := len(args) - len(line); i < len(args) && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case onlyFirstIsSpec && positional > 0:
			return shielded
		case len(arg) < 2 || arg[0] != '-':
			positional++
		case isNegative(arg, cmd.Flags()):
			shielded[i] = " " + arg
			positional++
		case takesNextArgument(arg, cmd.Flags()):
			i++
		}
	}
	return shielded
}

// isNegative reports whether arg, which starts with a minus, is meant as a number or a formula.
func isNegative(arg string, flags *pflag.FlagSet) bool {
	if _, err := console.ParseNumber(arg); err == nil {
		return true
	}
	if arg[1] == '-' || flags.ShorthandLookup(arg[1:2]) != nil { // -hardtanh(x), or -h
		_, err := ogive.Parse(arg)
		return err == nil
	}
	// Slips such as -1,5 and -sigmod(x) are better reported as a bad number or formula than as a bad flag.
	return strings.ContainsAny(arg, "0123456789x(")
}

// takesNextArgument reports whether arg is a flag whose value follows it.
func takesNextArgument(arg string, flags *pflag.FlagSet) bool {
	flag := flags.Lookup(strings.TrimPrefix(arg, "--"))
	if len(arg) == 2 {
		flag = flags.ShorthandLookup(arg[1:])
	}
	return flag != nil && flag.NoOptDefVal == ""
}
