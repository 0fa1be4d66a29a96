package dataset

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/engine"
)

// An Encoder turns rows into a network's inputs and targets, by what it learned from
// the training rows alone. A number is standardised, and a missing one becomes the mean.
// A category is an input of its own, which is 1 only if a training row had that category.
//
// It works a batch at a time, so that every split shares the one matrix.
type Encoder struct {
	features    []Column
	inputs      int
	mean, scale []float32 // by feature
	seen        []float32 // by input: 1 for a category of the training rows

	targetMean, targetScale float64
}

// Inputs returns the width of an encoded row.
func (d *Data) Inputs() (n int) {
	for _, c := range d.Features {
		n += max(len(c.Categories), 1)
	}
	return n
}

// moments accumulates a mean and a deviation. Sums are taken from the first
// value, so that a constant has a deviation of exactly 0.
type moments struct{ n, first, sum, squares float64 }

func (m *moments) add(x float32) {
	if math.IsNaN(float64(x)) {
		return
	}
	if m.n == 0 {
		m.first = float64(x)
	}
	d := float64(x) - m.first
	m.n, m.sum, m.squares = m.n+1, m.sum+d, m.squares+d*d
}

// standardise returns what to subtract and then multiply by. A constant becomes 0.
func (m *moments) standardise() (mean, scale float64) {
	if m.n == 0 {
		return 0, 0
	}
	shift := m.sum / m.n
	if variance := m.squares/m.n - shift*shift; variance > 0 {
		scale = min(1/math.Sqrt(variance), math.MaxFloat32)
	}
	return m.first + shift, scale
}

// Fit returns the encoder of the given training rows.
func (d *Data) Fit(rows []int32) *Encoder {
	width := len(d.Features)
	e := &Encoder{features: d.Features, inputs: d.Inputs(), targetScale: 1}
	columns, target := make([]moments, width), moments{}
	for _, row := range rows {
		for i, x := range d.X[int(row)*width:][:width] {
			columns[i].add(x)
		}
		target.add(d.Y[row])
	}
	for i := range columns {
		mean, scale := columns[i].standardise()
		e.mean, e.scale = append(e.mean, float32(mean)), append(e.scale, float32(scale))
	}
	if d.Task == Regression {
		if e.targetMean, e.targetScale = target.standardise(); e.targetScale == 0 {
			e.targetScale = 1
		}
	}
	if slices.ContainsFunc(d.Features, func(c Column) bool { return c.Categories != nil }) {
		e.noteCategories(d, rows)
	}
	return e
}

func (e *Encoder) noteCategories(d *Data, rows []int32) {
	e.seen = make([]float32, e.inputs)
	for _, row := range rows {
		at := 0
		for i, x := range d.X[int(row)*len(e.features):][:len(e.features)] {
			n := len(e.features[i].Categories)
			if n > 0 {
				e.seen[at+int(x)] = 1
			}
			at += max(n, 1)
		}
	}
}

// Target returns a target as the network sees it: a class's index, or a standardised number.
func (e *Encoder) Target(y float32) float32 {
	return float32((float64(y) - e.targetMean) * e.targetScale)
}

// Encode fills x and y from the given rows of t.
func (e *Encoder) Encode(x, y []float32, t *Table, rows []int32) {
	width := len(e.features)
	for i, row := range rows {
		// Touching every row first lets the cache misses overlap.
		x[i*e.inputs], y[i] = t.X[int(row)*width], e.Target(t.Y[row])
	}
	for i, row := range rows {
		to, from := x[i*e.inputs:][:e.inputs], t.X[int(row)*width:][:width]
		if e.seen == nil && t.Missing == 0 {
			engine.Combine(to, from, e.mean, 1, -1)
			engine.Multiply(to, to, e.scale)
		} else {
			e.encodeMixed(to, from)
		}
	}
}

func (e *Encoder) encodeMixed(to, from []float32) {
	clear(to)
	at := 0
	for i, x := range from {
		n := len(e.features[i].Categories)
		switch {
		case math.IsNaN(float64(x)):
		case n == 0:
			to[at] = (x - e.mean[i]) * e.scale[i]
		default:
			to[at+int(x)] = e.seen[at+int(x)]
		}
		at += max(n, 1)
	}
}
