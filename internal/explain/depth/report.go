package depth

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/ogive-go/ogive/internal/explain"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A Report holds the results of one network with each of several activations.
type Report struct {
	Config  Config
	Results []Result
}

// RunAll calls [Run] for each activation. It refuses a bad one before it runs any.
func RunAll(ctx context.Context, activations []explain.Activation, c Config) (Report, error) {
	for _, a := range activations {
		if err := c.check(a); err != nil {
			return Report{}, err
		}
	}
	report := Report{Config: c}
	for _, a := range activations {
		result, err := Run(ctx, a, c)
		if err != nil {
			return Report{}, err
		}
		report.Results = append(report.Results, result)
	}
	return report, nil
}

var legend = [][2]string{
	{"output", "The mean and variance of each layer's output. The network's input is standard normal."},
	{"gradient", "The norm of the gradient at each layer's input. It is 1 after the last layer and flows backwards, so read this column from the bottom up."},
	{"units", health.Definitions},
	{"one sign", "The share of a unit's weight gradients that have the same sign. At 50% they are independent. " +
		"Near 100% its weights can only all rise or all fall, so training zigzags."},
}

// WriteText writes a table and a verdict for each activation, and then the verdicts together. The tables hold
// about ten evenly spaced layers, unless allLayers is set.
func (r Report) WriteText(w io.Writer, allLayers bool) error {
	const indent = 11
	out := console.NewPage(w)
	out.Paragraph(r.Config.String() + ".")
	summary := [][]string{{"activation", "last variance", "first gradient", "verdict"}}
	for _, result := range r.Results {
		out.Heading(fmt.Sprintf("%s, with weights of gain %s", result.Activation.Name, console.Number(result.Gain, 4)))
		if len(result.Layers) > 0 {
			out.Table("rrrrrrr", result.table(allLayers))
		}
		style := console.Notice
		if result.Verdict == Stable {
			style = console.Good
		}
		out.Field(out.Paint(style, strings.ToUpper(string(result.Verdict))), indent, result.Finding)
		if result.Remedy != "" {
			out.Field("Remedy", indent, result.Remedy)
		}
		summary = append(summary, result.summary())
	}
	out.Line("")
	for _, entry := range legend {
		out.Field(out.Paint(console.Faint, entry[0]), indent, entry[1])
	}
	if len(r.Results) > 1 {
		out.Heading("Verdicts")
		out.Table("lrrl", summary)
	}
	return out.Flush()
}

func (r Result) summary() []string {
	if r.Overflowed || r.Undefined {
		return []string{r.Activation.Name, "", "", string(r.Verdict)}
	}
	return []string{r.Activation.Name, console.Number(r.last().Variance, 2), console.Number(r.Layers[0].Gradient, 2), string(r.Verdict)}
}

func (r Result) table(allLayers bool) [][]string {
	table := [][]string{{"layer", "mean", "variance", "gradient", "dead", "saturated", "one sign"}}
	every := (len(r.Layers) + 9) / 10
	for i, l := range r.Layers {
		if n := i + 1; allLayers || n == 1 || n%every == 0 || n == len(r.Layers) {
			table = append(table, []string{
				strconv.Itoa(n), console.Fixed(l.Mean, 3), console.Size(l.Variance, 3), console.Size(l.Gradient, 3),
				console.Percent(l.Dead), console.Percent(l.Saturated), console.Percent(l.SameSign),
			})
		}
	}
	return table
}

// WriteJSON writes the report, with every layer.
func (r Report) WriteJSON(w io.Writer) error {
	type float = console.JSONFloat
	type layer struct {
		Layer     int   `json:"layer"`
		Mean      float `json:"mean"`
		Variance  float `json:"variance"`
		Gradient  float `json:"gradient"`
		Dead      float `json:"dead"`
		Saturated float `json:"saturated"`
		SameSign  float `json:"same_sign"`
	}
	type entry struct {
		Activation string  `json:"activation"`
		Gain       float64 `json:"gain"`
		Verdict    Verdict `json:"verdict"`
		Overflowed bool    `json:"overflowed"`
		Median     float   `json:"median_row_variance"`
		Finding    string  `json:"finding"`
		Remedy     string  `json:"remedy"`
		Layers     []layer `json:"layers"`
	}
	var entries []entry
	for _, result := range r.Results {
		layers := make([]layer, len(result.Layers))
		for i, l := range result.Layers {
			layers[i] = layer{i + 1, float(l.Mean), float(l.Variance), float(l.Gradient), float(l.Dead), float(l.Saturated), float(l.SameSign)}
		}
		entries = append(entries, entry{
			result.Activation.Name, result.Gain, result.Verdict, result.Overflowed, float(result.MedianVariance),
			result.Finding, result.Remedy, layers,
		})
	}
	return console.WriteJSON(w, map[string]any{"network": r.Config, "results": entries})
}
