package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive/internal/experiment/report"
	"github.com/ogive-go/ogive/internal/file/wholefile"
)

// reportFlags say where the report of an experiment goes.
type reportFlags struct {
	page wholefile.Output
	json bool
}

func (flags *reportFlags) addReportFlags(cmd *cobra.Command) {
	flags.page.Kind = wholefile.HTML
	cmd.Flags().BoolVar(&flags.json, "json", false, "print JSON")
	cmd.Flags().StringVarP(&flags.page.Path, "output", "o", "", "also write a report to this .html `FILE`")
	cobra.CheckErr(cmd.MarkFlagFilename("output", "html"))
}

// checkPage returns the error that writing the page would give. inputs are the paths that it must not replace.
func (flags *reportFlags) checkPage(cmd *cobra.Command, inputs []string) error {
	if !cmd.Flags().Changed("output") {
		return nil
	}
	if ext := strings.ToLower(filepath.Ext(flags.page.Path)); ext != ".html" && ext != ".htm" {
		return fmt.Errorf("-o writes a web page, so its name must end in .html, which %q does not", flags.page.Path)
	}
	flags.page.Inputs = inputs
	return flags.page.Check()
}

// log returns where to write the text that comes before the result.
func (flags *reportFlags) log(cmd *cobra.Command) io.Writer {
	if flags.json {
		return cmd.ErrOrStderr()
	}
	return cmd.OutOrStdout()
}

// writePage writes the HTML report, if one was asked for. A partial report never replaces an earlier one.
func (flags *reportFlags) writePage(cmd *cobra.Command, r *report.Report) error {
	fill := func(file *os.File) error { return r.WriteHTML(file) }
	switch {
	case flags.page.Path == "":
		return nil
	case !r.Result.Interrupted:
		return flags.page.Write(context.WithoutCancel(cmd.Context()), fill)
	}
	path, err := flags.page.WritePartial(fill)
	if err == nil {
		cmd.PrintErrln("The partial report is in", path)
	}
	return err
}
