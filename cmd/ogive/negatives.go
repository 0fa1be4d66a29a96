package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/explain/eval"
)

// takesNumbers annotates a command whose arguments may be negative numbers.
// It must allow for a space before them, in the values of its flags too.
const takesNumbers = "takesNumbers"

// shieldNegatives puts a space before each negative number, which the flag
// parser would otherwise read as a run of one-letter flags.
func shieldNegatives(root *cobra.Command, args []string) []string {
	line := args
	if len(line) > 0 && strings.HasPrefix(line[0], cobra.ShellCompRequestCmd) {
		line = line[1:]
	}
	shielded := append([]string{}, args...) // never nil, for which cobra reads os.Args
	if cmd, _, err := root.Find(line); err != nil || cmd.Annotations[takesNumbers] == "" {
		return shielded
	}
	for i, arg := range args {
		if len(arg) < 2 || arg[0] != '-' {
			continue
		}
		// A slip such as -1,5 is better reported as a bad number than as a bad flag.
		if _, err := eval.ParseNumber(arg); err == nil || strings.Contains("0123456789.", arg[1:2]) {
			shielded[i] = " " + arg
		}
	}
	return shielded
}
