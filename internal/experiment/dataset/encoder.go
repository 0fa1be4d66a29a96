package dataset

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
)

// An Encoder turns rows into a network's inputs and targets, by what it learned from the training rows alone.
//
// A number x becomes c·tanh(z/c), where z = (x − mean)/deviation and c is clipLimit. The mean and the
// deviation are those of the column after its far values are pulled in, so that none of them can set the
// scale. A missing number becomes 0. A category is an input of its own, which is 1 only if a training
// row had that category.
//
// An image is only standardised, with one mean and deviation for each channel.
//
// It works a batch at a time, so that every split shares the one matrix.
type Encoder struct {
	features    []Column // nil for images
	inputs      int
	mean, scale []float32 // by feature; scale is 1/(deviation·clipLimit)
	onValue     []float32 // by input: what a category sets it to before the clip; 0 if no training row had it

	targetMean, targetScale float64
}

// clipLimit bounds an input, in deviations. The clip changes a value at two deviations by 5%.
const clipLimit = 5

var tanh = ogive.MustParse("tanh")

// flagsMissing reports whether a column of numbers lacks enough cells to get a second input, which is 1 where it does.
func (c *Column) flagsMissing() bool { return c.Categories == nil && c.Missing >= 5 }

func (c *Column) inputs() int {
	if c.flagsMissing() {
		return 2
	}
	return max(len(c.Categories), 1)
}

// Inputs returns the width of an encoded row.
func (d *Data) Inputs() (n int) {
	if d.Image != nil {
		return d.Image.Len()
	}
	for _, c := range d.Features {
		n += c.inputs()
	}
	return n
}

// moments accumulates a mean and a variance. It sums differences from the
// first value, so that a constant has a variance of exactly 0.
type moments struct{ n, first, sum, squares float64 }

func (m *moments) add(x float32) {
	if isNaN(x) {
		return
	}
	if m.n == 0 {
		m.first = float64(x)
	}
	d := float64(x) - m.first
	m.n, m.sum, m.squares = m.n+1, m.sum+d, m.squares+d*d
}

func (m *moments) mean() float64 { return m.first + m.sum/max(m.n, 1) }

func (m *moments) variance() float64 {
	shift := m.sum / max(m.n, 1)
	return max(m.squares/max(m.n, 1)-shift*shift, 0)
}

// inverseDeviation returns 1 over the standard deviation, or 0 for a constant.
func (m *moments) inverseDeviation() float64 {
	if m.variance() == 0 {
		return 0
	}
	return min(1/math.Sqrt(m.variance()), math.MaxFloat32)
}

// sortedValues returns a column's values in the given rows, sorted and without the missing ones. It reuses buffer.
func sortedValues(buffer, matrix []float32, width, column int, rows []int32) []float32 {
	buffer = buffer[:0]
	for _, row := range rows {
		if x := matrix[int(row)*width+column]; !isNaN(x) {
			buffer = append(buffer, x)
		}
	}
	slices.Sort(buffer)
	return buffer
}

// fences returns the bounds to which far values are pulled in: the range from the 10th to the 90th
// percentile, widened by its own length on each side. A normal column has them at 3.8 deviations.
// A column that is nearly constant gets none, since its few other values are all that it has to tell.
func fences(sorted []float32) (low, high float32) {
	if tail := (len(sorted) + 9) / 10; len(sorted) > 2*tail {
		if low, high = sorted[tail], sorted[len(sorted)-1-tail]; low < high {
			return low - (high - low), high + (high - low)
		}
	}
	return -math.MaxFloat32, math.MaxFloat32
}

// Fit returns the encoder of the given training rows.
func (d *Data) Fit(rows []int32) *Encoder {
	e := &Encoder{features: d.Features, inputs: d.Inputs(), targetScale: 1}
	if d.Image != nil {
		e.fitChannels(d, rows)
	} else {
		e.fitNumbers(d, rows)
	}
	if slices.ContainsFunc(d.Features, func(c Column) bool { return c.Categories != nil || c.flagsMissing() }) {
		e.fitCategories(d, rows)
	}
	if d.Task == Regression {
		var target moments
		for _, row := range rows {
			target.add(d.Y[row])
		}
		if e.targetMean = target.mean(); target.variance() > 0 {
			e.targetScale = target.inverseDeviation()
		}
	}
	return e
}

func (e *Encoder) fitNumbers(d *Data, rows []int32) {
	width := len(d.Features)
	sample := sampleOf(len(rows), 512) // enough to place the fences, which need not be exact
	for i, at := range sample {
		sample[i] = rows[at]
	}
	low, high := make([]float32, width), make([]float32, width)
	var values []float32
	for i := range width {
		values = sortedValues(values, d.X, width, i, sample)
		low[i], high[i] = fences(values)
	}
	columns := make([]moments, width)
	for _, row := range rows {
		for i, x := range d.X[int(row)*width:][:width] {
			if x < low[i] {
				x = low[i]
			} else if x > high[i] {
				x = high[i]
			}
			columns[i].add(x)
		}
	}
	for _, m := range columns {
		e.mean, e.scale = append(e.mean, float32(m.mean())), append(e.scale, float32(m.inverseDeviation()/clipLimit))
	}
}

func (e *Encoder) fitCategories(d *Data, rows []int32) {
	one := float32(math.Atanh(1.0 / clipLimit)) // which the clip turns into 1
	e.onValue = make([]float32, e.inputs)
	for _, row := range rows {
		at := 0
		for i, x := range d.row(row) {
			if c := &e.features[i]; c.Categories != nil {
				e.onValue[at+int(x)] = one
			} else if c.flagsMissing() && isNaN(x) {
				e.onValue[at+1] = one
			}
			at += e.features[i].inputs()
		}
	}
}

// Target returns a target as the network sees it: a class's index, or a standardised number.
func (e *Encoder) Target(y float32) float32 {
	return float32((float64(y) - e.targetMean) * e.targetScale)
}

// TargetScale returns the factor that takes a difference of standardised targets back to the target's units.
func (e *Encoder) TargetScale() float64 { return 1 / e.targetScale }

// Encode fills x and y from the given rows of t.
func (e *Encoder) Encode(x, y []float32, t *Table, rows []int32) {
	width := len(e.mean)
	x = x[:len(rows)*e.inputs]
	for i, row := range rows {
		// Touching every row first lets the cache misses overlap.
		x[i*e.inputs], y[i] = t.X[int(row)*width], e.Target(t.Y[row])
	}
	for i, row := range rows {
		to, from := x[i*e.inputs:][:e.inputs], t.X[int(row)*width:][:width]
		if e.onValue == nil && t.Missing == 0 {
			engine.Combine(to, from, e.mean, 1, -1)
			engine.Multiply(to, to, e.scale)
		} else {
			e.encodeMixed(to, from)
		}
	}
	if e.features != nil {
		ogive.Forward(tanh, x, x)
		engine.Affine(x, x, clipLimit, 0)
	}
}

// encodeMixed scales a row that may have categories or missing numbers.
func (e *Encoder) encodeMixed(to, from []float32) {
	clear(to)
	at := 0
	for i, x := range from {
		switch c := &e.features[i]; {
		case isNaN(x) && c.flagsMissing():
			to[at+1] = e.onValue[at+1]
		case isNaN(x):
		case c.Categories == nil:
			to[at] = (x - e.mean[i]) * e.scale[i]
		default:
			to[at+int(x)] = e.onValue[at+int(x)]
		}
		at += e.features[i].inputs()
	}
}
