package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/depth"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/internal/render/chart"
	"github.com/ogive-go/ogive/internal/render/console"
)

type depthFlags struct {
	depth.Config
	path      string
	all, json bool
}

var depthSpecs = []string{"sigmoid", "relu", "gelu", "selu"}

func depthCommand() *cobra.Command {
	flags := depthFlags{Config: depth.Default}
	cmd := &cobra.Command{
		Use:   "depth [SPEC...]",
		Short: "See whether a signal and a gradient survive a deep network",
		Long: fmt.Sprintf(`Send standard normal rows forward and a random gradient back through an untrained
network, measure each layer, and say whether they vanish, explode or are stable.
With no SPEC it runs %s.

--init auto gives each activation the gain that "ogive show" prints for it.
--gain multiplies the weights of --init. Alone, it takes the place of auto's gain.

The limits are depth %d, width %d, %d rows, and %d million for
depth × width × (width + rows).`, strings.Join(depthSpecs, ", "), depth.MaxDepth, depth.MaxWidth, depth.MaxRows, depth.MaxSize/1_000_000),
		Example: `  ogive depth -o depth.svg
  ogive depth relu --init he --gain 1.414
  ogive depth gelu --init he --norm layer
  ogive depth selu --init lecun --alpha-dropout 0.1`,
		ValidArgsFunction: completeSpecs(),
		RunE:              flags.run,
	}
	set := cmd.Flags()
	set.IntVar(&flags.Depth, "depth", flags.Depth, "the number of layers")
	set.IntVar(&flags.Width, "width", flags.Width, "the units in each layer")
	set.IntVar(&flags.Rows, "rows", flags.Rows, "the examples in the batch")
	choiceFlag(cmd, &flags.Init, "init", "the weights: "+strings.Join(depth.Inits, ", "), depth.Inits)
	set.Float64Var(&flags.Gain, "gain", flags.Gain, "multiply the weights by this")
	choiceFlag(cmd, &flags.Norm, "norm", "before each activation: "+strings.Join(depth.Norms, ", "), depth.Norms)
	set.Float64Var(&flags.Dropout, "dropout", 0, "the `rate` of dropout after each activation")
	set.Float64Var(&flags.AlphaDropout, "alpha-dropout", 0, "the `rate` of SELU's alpha dropout, in its place")
	set.Uint64Var(&flags.Seed, "seed", flags.Seed, "the seed of the weights and the data")
	set.BoolVar(&flags.all, "all", false, "print every layer, not a selection")
	set.BoolVar(&flags.json, "json", false, "print JSON, with every layer")
	figureFlag(cmd, &flags.path)
	return cmd
}

func (flags *depthFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		args = depthSpecs
	}
	funcs, err := parseFuncs(args)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("gain") && !cmd.Flags().Changed("init") {
		flags.Init = "lecun"
	}
	draw := cmd.Flags().Changed("output")
	if draw {
		if err := chart.Check(flags.path, len(funcs)); err != nil {
			return err
		}
	}
	results := make([]depth.Result, len(funcs))
	for i, f := range funcs {
		if results[i], err = depth.Run(cmd.Context(), f, flags.Config); err != nil {
			return err
		}
	}
	if draw {
		if err := saveFigure(cmd, chart.Depth(results), flags.path); err != nil {
			return err
		}
	}
	if flags.json {
		return printDepthJSON(cmd.OutOrStdout(), flags.Config, results)
	}
	return flags.print(cmd.OutOrStdout(), results)
}

func (flags *depthFlags) print(w io.Writer, results []depth.Result) error {
	const indent = 11
	out := console.NewPage(w)
	out.Paragraph(flags.String() + ".")
	out.Line("")
	out.Field(out.Paint(console.Faint, "output"), indent, "Mean and variance are of a layer's output. The input has 0 and 1.")
	out.Field(out.Paint(console.Faint, "gradient"), indent, "Its norm at a layer's input. It starts from 1 after the last layer, so read upwards.")
	out.Field(out.Paint(console.Faint, "units"), indent, health.Definitions)
	out.Field(out.Paint(console.Faint, "one sign"), indent, "The share of a unit's weight gradients that agree in sign. "+
		"At 50% they are independent; near 100% the weights can only all rise or all fall, so training zigzags.")
	for _, r := range results {
		out.Heading(fmt.Sprintf("%v, with weights of gain %s", r.Func, console.Number(r.Gain, 4)))
		table := [][]string{{"layer", "mean", "variance", "gradient", "dead", "saturated", "one sign"}}
		every := (len(r.Layers) + 9) / 10
		for i, l := range r.Layers {
			if n := i + 1; flags.all || n == 1 || n%every == 0 || n == len(r.Layers) {
				table = append(table, []string{
					strconv.Itoa(n), console.Fixed(l.Mean, 3), console.Size(l.Variance, 3), console.Size(l.Gradient, 3),
					console.Percent(l.Dead), console.Percent(l.Saturated), console.Percent(l.SameSign),
				})
			}
		}
		out.Table("rrrrrrr", table)
		style := console.Notice
		if r.Verdict == depth.Stable {
			style = console.Good
		}
		out.Field(out.Paint(style, strings.ToUpper(string(r.Verdict))), indent, r.Finding)
		if r.Remedy != "" {
			out.Field("Remedy", indent, r.Remedy)
		}
	}
	return out.Flush()
}

func printDepthJSON(w io.Writer, c depth.Config, results []depth.Result) error {
	type layer struct {
		Layer     int       `json:"layer"`
		Mean      jsonFloat `json:"mean"`
		Variance  jsonFloat `json:"variance"`
		Gradient  jsonFloat `json:"gradient"`
		Dead      jsonFloat `json:"dead"`
		Saturated jsonFloat `json:"saturated"`
		SameSign  jsonFloat `json:"same_sign"`
	}
	type result struct {
		Activation ogive.Func    `json:"activation"`
		Gain       float64       `json:"gain"`
		Verdict    depth.Verdict `json:"verdict"`
		Overflowed bool          `json:"overflowed"`
		Median     jsonFloat     `json:"median_row_variance"`
		Finding    string        `json:"finding"`
		Remedy     string        `json:"remedy"`
		Layers     []layer       `json:"layers"`
	}
	var entries []result
	for _, r := range results {
		layers := make([]layer, len(r.Layers))
		for i, l := range r.Layers {
			layers[i] = layer{i + 1, jsonFloat(l.Mean), jsonFloat(l.Variance), jsonFloat(l.Gradient), jsonFloat(l.Dead), jsonFloat(l.Saturated), jsonFloat(l.SameSign)}
		}
		entries = append(entries, result{r.Func, r.Gain, r.Verdict, r.Overflowed, jsonFloat(r.MedianVariance), r.Finding, r.Remedy, layers})
	}
	return printIndented(w, map[string]any{"network": c, "results": entries})
}
