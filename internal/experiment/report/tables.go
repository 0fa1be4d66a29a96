package report

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/ogive-go/ogive/internal/experiment/trial"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/internal/render/console"
)

// A rankingRow is a row of the ranked table.
type rankingRow struct {
	Rank, Activation, Score, Interval, Difference, DifferenceInterval, Finding string
}

// ranking returns a row for each arm, and a last one for guessing.
func (r *Report) ranking() (rows []rankingRow) {
	for i, s := range r.Result.Arms {
		row := rankingRow{Rank: strconv.Itoa(i + 1), Activation: s.Activation, Interval: interval(s.Interval, r.number), Finding: string(s.Finding)}
		if s.Score != nil {
			row.Score = r.Score(*s.Score)
		}
		if s.Difference != nil {
			row.Difference, row.DifferenceInterval = r.signed(s.Difference.Mean), interval(s.Difference.Interval, r.signed)
		}
		if s.Diverged > 0 {
			row.Rank, row.Finding = "", fmt.Sprintf("diverged on %d of %d", s.Diverged, len(s.Runs))
		}
		rows = append(rows, row)
	}
	guess := r.Result.Guess
	return append(rows, rankingRow{
		Activation: "guessing", Score: r.Score(guess.Mean), Interval: interval(guess.Interval, r.number), Finding: "always " + r.Metric.Guess,
	})
}

// A layerTable has a row for each activation, and groups of columns that each go by layer.
type layerTable struct {
	Groups []console.Group // the first is untitled, and covers the columns that do not go by layer
	Rows   [][]string      // the first holds the headings
	Legend string
}

// shownLayers returns the indices of the layers to show, of count in all. If there are more than
// limit, it returns the first and the last few, with -1 for the gap between them.
func shownLayers(count, limit int) (layers []int) {
	for i := range count {
		switch {
		case count <= limit || i < limit/2 || i >= count-limit/2:
			layers = append(layers, i)
		case i == limit/2:
			layers = append(layers, -1)
		}
	}
	return layers
}

// addGroup adds a column for each of count layers, as far as limit allows. cell is given the index of a row, below the headings.
func (t *layerTable) addGroup(title string, count, limit int, cell func(row, layer int) string) {
	layers := shownLayers(count, limit)
	t.Groups = append(t.Groups, console.Group{Title: title, Columns: len(layers)})
	for _, layer := range layers {
		for row := range t.Rows {
			text := "…"
			switch {
			case layer >= 0 && row == 0:
				text = "L" + strconv.Itoa(layer+1)
			case layer >= 0:
				text = cell(row-1, layer)
			}
			t.Rows[row] = append(t.Rows[row], text)
		}
	}
}

// diagnostics returns the table of how each activation trained, with at most limit columns in a group.
func (r *Report) diagnostics(limit int) *layerTable {
	unit, medians := "epochs", "The learning rate and the epochs are medians"
	if r.Config.Steps > 0 {
		unit, medians = "steps", "The learning rate is the median"
	}
	t := &layerTable{
		Groups: []console.Group{{Columns: 4}}, Rows: [][]string{{"activation", "lr", unit, "time"}},
		Legend: "L1 is the first layer. " + medians + " over the " + r.repeat() + "s, the time is that of one training, " +
			"and the gradient is that of a layer's weights, averaged over training. " + health.Definitions,
	}
	arms, layers := r.Result.Arms, 0
	for _, s := range arms {
		length := cmp.Or(r.Config.Steps, s.MedianEpochs())
		t.Rows = append(t.Rows, []string{s.Activation, console.Number(s.MedianRate(), 3), strconv.Itoa(length), console.Number(s.Seconds, 2) + " s"})
		layers = max(layers, len(s.Layers))
	}
	if layers == 0 { // every training diverged
		return t
	}
	add := func(title string, count int, format func(trial.Layer) string) {
		t.addGroup(title, count, limit, func(row, layer int) string {
			if layer >= len(arms[row].Layers) {
				return ""
			}
			return format(arms[row].Layers[layer])
		})
	}
	add("dead", layers-1, func(l trial.Layer) string { return console.Percent(l.Dead) })
	add("saturated", layers-1, func(l trial.Layer) string { return console.Percent(l.Saturated) })
	add("gradient norm", layers, func(l trial.Layer) string { return console.Number(l.GradientNorm, 2) })
	return t
}

// learned returns the table of the values that the activations' own parameters reached, or nil if none has any.
func (r *Report) learned(limit int) *layerTable {
	t := &layerTable{
		Groups: []console.Group{{Columns: 3}}, Rows: [][]string{{"activation", "parameter", "initial"}},
		Legend: "Each layer learns its own value. These are medians over the " + r.repeat() + "s, in the networks that were tested.",
	}
	var values [][]float64
	for _, s := range r.Result.Arms {
		for _, l := range s.Learned {
			t.Rows, values = append(t.Rows, []string{s.Activation, l.Name, console.Number(l.Initial, 3)}), append(values, l.Layers)
		}
	}
	if values == nil {
		return nil
	}
	t.addGroup("learned", len(values[0]), limit, func(row, layer int) string { return console.Number(values[row][layer], 3) })
	return t
}
