package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
	"github.com/ogive-go/ogive/internal/explain/show"
	"github.com/ogive-go/ogive/internal/render/console"
)

func listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list [SPEC...]",
		Short: "Tabulate the properties of every activation",
		Long: `Tabulate the properties of the activations named, or of the whole catalogue.
They are computed from the functions themselves, so they hold for any parameters.

For SPEC, see "ogive help specs".`,
		Example: `  ogive list
  ogive list elu "elu(2)" selu
  ogive list --json`,
		ValidArgsFunction: completeSpecs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			funcs, err := parseFuncs(args)
			if err != nil {
				return err
			}
			if len(funcs) == 0 {
				funcs = properties.Catalogue()
			}
			var profiles []properties.Profile
			var entries []*profileJSON
			for _, f := range funcs {
				p := properties.Of(f)
				profiles, entries = append(profiles, p), append(entries, newProfileJSON(p))
			}
			if asJSON {
				return printIndented(cmd.OutOrStdout(), map[string]any{"isa": ogive.ISA(), "activations": entries})
			}
			return printList(cmd.OutOrStdout(), profiles)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printList(w io.Writer, profiles []properties.Profile) error {
	page := console.NewPage(w)
	word := map[bool]string{true: "yes", false: "no"}
	table := [][]string{{"activation", "range", "smoothness", "mean", "saturation", "dies", "monotonic", "max f′", "cost"}}
	for _, p := range profiles {
		table = append(table, []string{
			p.Func.String(), show.Range(p.Shape, 3), p.Smoothness.String(), console.Fixed(p.Mean, 3),
			fmt.Sprint(p.Left.Saturation, ", ", p.Right.Saturation), word[p.CanDie], word[p.Monotonic],
			console.Size(p.Steepest.Value, 3), fmt.Sprintf("%.2f", p.Cost),
		})
	}
	page.Table("lllrlllrr", table)
	page.Line("")
	for _, column := range [][2]string{
		{"smoothness", "C⁰ has a corner, C¹ a continuous derivative, and C∞ no break at all. A discontinuous function jumps, which may leave gaps in its range."},
		{"mean", "The output's, on a standard normal input. At 0 it is zero-centred."},
		{"saturation", "On the left, then the right. The derivative fades to 0 (soft) or is exactly 0 (hard)."},
		{"dies", "Whether the derivative is 0 over an interval, in which a unit stops learning."},
		{"max f′", "The most by which it multiplies a gradient. Well below 1, gradients vanish."},
		{"cost", "Nanoseconds per float32 value, measured just now on one core (" + ogive.ISA() + ")."},
	} {
		page.Field(page.Paint(console.Faint, column[0]), 12, column[1])
	}
	return page.Flush()
}

type profileJSON struct {
	Spec           ogive.Func            `json:"spec"`
	Min            extremeJSON           `json:"min"`
	Max            extremeJSON           `json:"max"`
	Smoothness     properties.Smoothness `json:"smoothness"`
	Breaks         []jsonFloat           `json:"breaks"`
	Mean           jsonFloat             `json:"mean"`
	Left           properties.Saturation `json:"saturation_left"`
	Right          properties.Saturation `json:"saturation_right"`
	CanDie         bool                  `json:"can_die"`
	Monotonic      bool                  `json:"monotonic"`
	MaxDerivative  jsonFloat             `json:"max_derivative"`
	Cost           jsonFloat             `json:"ns_per_value"`
	Gain           jsonFloat             `json:"gain"`
	Variance       properties.Stability  `json:"variance"`
	VarianceSlope  jsonFloat             `json:"variance_slope"`
	GradientFactor jsonFloat             `json:"gradient_factor"`
}

func newProfileJSON(p properties.Profile) *profileJSON {
	breaks := []jsonFloat{}
	for _, b := range p.Breaks {
		breaks = append(breaks, jsonFloat(b.X))
	}
	return &profileJSON{
		p.Func, newExtremeJSON(p.Min), newExtremeJSON(p.Max), p.Smoothness, breaks, jsonFloat(p.Mean),
		p.Left.Saturation, p.Right.Saturation, p.CanDie, p.Monotonic, jsonFloat(p.Steepest.Value), jsonFloat(p.Cost),
		jsonFloat(p.Gain), p.Stability(), jsonFloat(p.VarianceSlope), jsonFloat(p.GradientFactor),
	}
}

type extremeJSON struct {
	Value   jsonFloat `json:"value"`
	From    jsonFloat `json:"from_x"`
	To      jsonFloat `json:"to_x"`
	Reached bool      `json:"reached"`
}

func newExtremeJSON(e properties.Extreme) extremeJSON {
	return extremeJSON{jsonFloat(e.Value), jsonFloat(e.From), jsonFloat(e.To), e.Reached}
}
