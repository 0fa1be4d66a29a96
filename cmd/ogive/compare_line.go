package main

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ogive-go/ogive/internal/experiment/trial"
)

// commandLine returns a shell command that repeats an experiment, with the main defaults written out.
func commandLine(cmd *cobra.Command, args, activations []string, c trial.Config) string {
	words := strings.Fields(cmd.CommandPath())
	for _, path := range args {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		words = append(words, path)
	}
	chosen := map[string]int{"epochs": c.Epochs, "batch": c.Batch, "seeds": c.Seeds}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		name, value := "--"+flag.Name, flag.Value.String()
		if _, isList := flag.Value.(pflag.SliceValue); isList {
			value = value[1 : len(value)-1] // without its brackets
		}
		switch {
		case flag.Name == "activations":
			for _, list := range activations {
				words = append(words, name, list)
			}
		case chosen[flag.Name] > 0:
			words = append(words, name, strconv.Itoa(chosen[flag.Name]))
		case flag.Name == "json" || flag.Name == "output":
		case flag.Changed && flag.NoOptDefVal != "": // a switch takes its value only after =
			words = append(words, name+"="+value)
		case flag.Changed || flag.Name == "hidden" || flag.Name == "seed":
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
