package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/show"
	"github.com/ogive-go/ogive/internal/render/chart"
	"github.com/ogive-go/ogive/internal/render/console"
)

func showCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show SPEC...",
		Short: "Explain an activation: formula, curve, gain, and its name in each framework",
		Long: `Explain an activation: its formula, curve and properties, the gain to initialise
with, its paper, and the line to write in each framework. Given several, also
find the largest gap between the first and each of the others.

For SPEC, see "ogive help specs". Softmax, log_softmax, prelu and glu have pages too.`,
		Example: `  ogive show gelu
  ogive show gelu gelu_tanh
  ogive show keras:LeakyReLU --json
  ogive show softmax`,
		ValidArgsFunction: completeSpecs(show.Others...),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New(`name an activation, such as gelu; "ogive list" has them all`))
			}
			specs, err := splitSpecs(args)
			if err != nil {
				return err
			}
			pages := make([]show.Page, len(specs))
			for i, text := range specs {
				if pages[i], err = show.Lookup(text); err != nil {
					return err
				}
			}
			if asJSON {
				return printPagesJSON(cmd.OutOrStdout(), pages)
			}
			return printPages(cmd.OutOrStdout(), pages)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

const (
	factIndent = 16
	codeIndent = 23
)

func printPages(w io.Writer, pages []show.Page) error {
	out := console.NewPage(w)
	for _, page := range pages {
		printPage(out, page)
	}
	for _, gap := range show.Gaps(pages) {
		out.Heading(fmt.Sprintf("Largest gap between %v and %v", gap.Between[0], gap.Between[1]))
		out.Field("  Value", factIndent, show.Extreme(gap.Value, 2))
		out.Field("  Derivative", factIndent, show.Extreme(gap.Derivative, 2))
	}
	return out.Flush()
}

func printPage(out *console.Page, page show.Page) {
	out.Heading(page.Spec + ": " + page.Title)
	out.Field("  Formula", factIndent, page.Formula)
	out.Field("  Derivative", factIndent, page.Derivative)
	if page.Paper != nil {
		out.Field("  Paper", factIndent, page.Paper.String())
	}
	for _, note := range page.Notes {
		out.Field("  Note", factIndent, note)
	}
	if page.Curve != nil {
		out.Line("")
		printCurve(out, *page.Curve, page.Caption)
	}
	if page.Profile != nil {
		out.Line("")
		for _, fact := range show.Facts(*page.Profile) {
			out.Field("  "+fact.Label, factIndent, fact.Text)
		}
	}
	out.Line("")
	for _, line := range page.Code {
		out.Field("  "+line.Target, codeIndent, cmp.Or(line.Code, out.Paint(console.Faint, "(not built in)")))
	}
	for i, warning := range page.Warnings {
		if i == 0 {
			out.Line("")
		}
		out.Field("  "+out.Paint(console.Notice, "Warning"), factIndent, warning)
	}
}

func printCurve(out *console.Page, f ogive.Func, caption string) {
	if caption != "" {
		out.Field("", 2, caption)
	}
	lines, err := chart.Text(f)
	if err != nil { // the rest of the page is still worth having
		out.Field("", 2, err.Error()+".")
	}
	for _, line := range lines {
		out.Line(line)
	}
}

func printPagesJSON(w io.Writer, pages []show.Page) error {
	type pageJSON struct {
		show.Page
		Properties *profileJSON `json:"properties,omitempty"`
	}
	type gapJSON struct {
		Between    [2]ogive.Func `json:"between"`
		Value      extremeJSON   `json:"value"`
		Derivative extremeJSON   `json:"derivative"`
	}
	entries, gaps := make([]pageJSON, len(pages)), []gapJSON{}
	for i, page := range pages {
		if entries[i].Page = page; page.Profile != nil {
			entries[i].Properties = newProfileJSON(*page.Profile)
		}
	}
	for _, gap := range show.Gaps(pages) {
		gaps = append(gaps, gapJSON{gap.Between, newExtremeJSON(gap.Value), newExtremeJSON(gap.Derivative)})
	}
	return printIndented(w, map[string]any{"activations": entries, "gaps": gaps})
}
