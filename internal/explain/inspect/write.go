package inspect

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/internal/render/console"
)

// WriteJSON writes the whole report.
func (r *Report) WriteJSON(w io.Writer) error { return console.WriteJSON(w, r) }

// WriteText writes a table of the layers, and one of the swaps.
func (r *Report) WriteText(w io.Writer) error {
	out := console.NewPage(w)
	out.Paragraph(r.summary())
	for _, note := range r.Notes {
		out.Paragraph(out.Paint(console.Notice, note))
	}
	out.Line("")
	r.writeLayers(out)
	if len(r.Swaps) > 0 {
		r.writeSwaps(out)
	}
	return out.Flush()
}

func (r *Report) summary() string {
	first, kind, source := r.Layers[0], "", ""
	if first.Gated {
		kind = "gated "
	}
	if r.Written != nil {
		source = " that it wrote"
	}
	activation := first.Activation
	if !r.sharesActivation() {
		activation = "an activation whose parameters differ by layer"
	}
	text := fmt.Sprintf("This %s model has %s, each of %d %sunits with %s. It ran on %s in %s%s.",
		r.ModelType, counted(len(r.Layers), "layer"), first.Units, kind, activation, counted(r.Tokens, "token"), counted(r.Texts, "text"), source)
	if r.Loss != nil {
		text += fmt.Sprintf(" Its loss is %s nats per token.", console.Fixed(float64(*r.Loss), 4))
	}
	return text
}

// sharesActivation reports whether all layers have the same activation. Learned parameters make them differ.
func (r *Report) sharesActivation() bool {
	return !slices.ContainsFunc(r.Layers, func(l Layer) bool { return l.Activation != r.Layers[0].Activation })
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

const legendIndent = 9

func (r *Report) writeLayers(out *console.Page) {
	const bars = 20
	reach := 0.0 // the same on both sides of 0, which then lies in the middle of each line of bars
	for _, l := range r.Layers {
		reach = max(reach, math.Ceil(-l.Histogram.From), math.Ceil(l.Histogram.To))
	}
	table := [][]string{{"layer", "from " + console.Number(-reach, 3) + " to " + console.Number(reach, 3), "mean", "std", "min", "max", "dead", "saturated", "sparse", "largest"}}
	for _, l := range r.Layers {
		row := []string{strconv.Itoa(l.Layer), barsOf(l.inputs.histogram(-reach, reach, bars).Shares)}
		for _, x := range []float{l.Mean, l.Deviation, l.Min, l.Max} {
			row = append(row, console.Fixed(float64(x), 2))
		}
		table = append(table, append(row, percent(l.Dead), percent(l.Saturated), percent(l.Sparsity), console.Fixed(float64(l.Largest[0].Value), 2)))
	}
	out.Table("rlrrrrrrrr", table, console.Group{Columns: 1}, console.Group{Title: "input", Columns: 7}, console.Group{Title: "output", Columns: 2})
	out.Line("")
	out.Field(out.Paint(console.Faint, "input"), legendIndent, "What the activation receives. "+health.Definitions)
	out.Field(out.Paint(console.Faint, "output"), legendIndent,
		"What the next projection receives. Sparse is the share of values that are at most 1% of their token's largest.")
}

func percent(share float) string { return console.Fixed(100*float64(share), 1) + "%" }

// barsOf draws a histogram as one line of text.
func barsOf(shares []float64) string {
	heights, line := []rune(" ▁▂▃▄▅▆▇█"), ""
	tallest := max(slices.Max(shares), math.SmallestNonzeroFloat64)
	for _, share := range shares {
		const visible = 0.005 // of the tallest bar
		line += string(heights[int(math.Ceil(float64(len(heights)-1)*max(share/tallest-visible, 0)))])
	}
	return line
}

// label names swap i in a table or a legend, where a long formula would not fit.
func (s *Swap) label(i int) string {
	const longest = 40
	if len(s.Activation) > longest {
		return fmt.Sprint("swap ", i+1)
	}
	return s.Activation
}

func (r *Report) writeSwaps(out *console.Page) {
	where := "every layer"
	if r.SwappedLayers != nil {
		var layers []string
		for _, layer := range r.SwappedLayers {
			layers = append(layers, strconv.Itoa(layer))
		}
		if where = "layers " + console.List(layers); len(layers) == 1 {
			where = "layer " + layers[0]
		}
	}
	out.Heading("With another activation in " + where)
	table := [][]string{{"activation", "change"}}
	if r.Loss != nil {
		table[0] = append(table[0], "loss", "rise in loss", "top token changed")
	}
	for i, s := range r.Swaps {
		row := []string{s.label(i), console.Number(float64(s.Change), 4)}
		if r.Loss != nil {
			row = append(row, console.Fixed(float64(*s.Loss), 4), console.Size(float64(*s.Loss-*r.Loss), 4), percent(*s.TopChanged))
		}
		table = append(table, row)
	}
	out.Table("lrrrr"[:len(table[0])], table)
	out.Line("")
	for i, s := range r.Swaps {
		if s.label(i) != s.Activation {
			out.Field(out.Paint(console.Faint, s.label(i)), legendIndent, s.Activation)
		}
	}
	out.Field(out.Paint(console.Faint, "change"), legendIndent, "The norm of the change in the last hidden state, over the norm of that state. "+
		"The weights stay as they are, so this does not say how well a model would train with that activation.")
}
