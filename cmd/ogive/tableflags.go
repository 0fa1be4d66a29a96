package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/experiment/dataset"
)

// tableHelp describes the FILE of a command that reads a table.
var tableHelp = fmt.Sprintf(`A table is a file such as CSV or TSV, which may be gzipped, or a .npz file with the
arrays x and y. Give a column by its name, or by its number from 1. Text becomes
categories, dates become days, and empty or NA cells are imputed. Row numbers,
ids and names are left out. The output starts with how each column was read.

The limits are %d million rows, %d columns and %d million cells.`,
	dataset.MaxRows/1_000_000, dataset.MaxColumns, dataset.MaxCells/1_000_000)

// addTableFlags declares the flags that say how to read a table or images.
func addTableFlags(cmd *cobra.Command, opt *dataset.Options) {
	set := cmd.Flags()
	oneOf := func(name, usage string, choices []string, use func(string)) {
		set.Var(&choiceValue{choices: choices, use: use}, name, usage)
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	}
	set.StringVar(&opt.Target, "target", "", "the `COLUMN` to predict")
	oneOf("task", "classification or regression (default: from the target)",
		[]string{string(dataset.Classification), string(dataset.Regression)}, func(s string) { opt.Task = dataset.Task(s) })
	set.StringVar(&opt.Test, "test", "", "take the test data from this `FILE`, not from each split")
	set.StringVar(&opt.Group, "group", "", "keep rows with the same value in this `COLUMN` on one side of each split")
	set.StringSliceVar(&opt.Ignore, "ignore", nil, "leave out these `COLUMNS`")
	set.StringSliceVar(&opt.Categorical, "categorical", nil, "read these `COLUMNS` as categories, spelled as they are")
	set.StringSliceVar(&opt.Numeric, "numeric", nil, "read these `COLUMNS` as numbers, keeping row numbers and outliers")
	oneOf("header", "yes or no: whether a row names the columns (default: from the file)",
		[]string{"yes", "no"}, func(s string) { opt.Header = new(s == "yes") })
	oneOf("decimal", `the decimal mark, "." or "," (default: from the file)`, []string{".", ","}, func(s string) { opt.Decimal = s[0] })
	oneOf("dates", "the order in 01/02/03: dmy, mdy or ymd (default: from the file)", dataset.DateOrders, func(s string) { opt.Dates = s })
	set.StringVar(&opt.Encoding, "encoding", "", "the text's encoding, by a `NAME` such as windows-1252 (default utf-8)")
	oneOf("layout", "of an array of images: channels-first or channels-last (default: from its shape)",
		dataset.ChannelOrders, func(s string) { opt.Layout = s })
	set.IntVar(&opt.Size, "size", 0, fmt.Sprintf("shrink a folder's images until no side has more `pixels` than this (default %d)", dataset.DefaultSide))
}

// A choiceValue is a flag's value that must be one of a few words.
type choiceValue struct {
	choices []string
	use     func(string)
	chosen  string
}

func (v *choiceValue) String() string { return v.chosen }
func (v *choiceValue) Type() string   { return "string" }

func (v *choiceValue) Set(text string) error {
	if !slices.Contains(v.choices, text) {
		return fmt.Errorf(`it must be "%s"`, strings.Join(v.choices, `" or "`))
	}
	v.chosen = text
	v.use(text)
	return nil
}
