package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ogive-go/ogive/internal/experiment/setup"
)

// commandLine returns a shell command that repeats an experiment, with the main defaults written out.
func commandLine(cmd *cobra.Command, args []string, c setup.Config) string {
	words := strings.Fields(cmd.CommandPath())
	for _, path := range args {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		words = append(words, path)
	}
	chosen := map[string][]int{
		"epochs": {c.Epochs}, "steps": {c.Steps}, "batch": {c.Batch}, "seeds": {c.Seeds}, "hidden": c.Hidden, "channels": c.Channels,
		"layers": {c.Layers}, "width": {c.Width}, "heads": {c.Heads}, "context": {c.Context}, "patch": {c.Patch},
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		name, value := "--"+flag.Name, flag.Value.String()
		if _, isList := flag.Value.(pflag.SliceValue); isList {
			value = value[1 : len(value)-1] // without its brackets
		}
		numbers, isChosen := chosen[flag.Name]
		switch {
		case flag.Value.Type() == "stringArray": // of specs, which may hold commas
			for _, list := range flag.Value.(pflag.SliceValue).GetSlice() {
				words = append(words, name, list)
			}
		case len(numbers) > 0 && numbers[0] > 0:
			words = append(words, name, strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ","))
		case isChosen || flag.Name == "json" || flag.Name == "output" || flag.Name == "dir":
		case flag.Changed && flag.NoOptDefVal != "": // a switch takes its value only after =
			words = append(words, name+"="+value)
		case flag.Changed || flag.Name == "seed":
			words = append(words, name, value)
		}
	})
	for i, word := range words {
		if !needsNoQuotes.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

var needsNoQuotes = regexp.MustCompile(`^[\w.,:/+-][\w.,:/+=-]*$`)
