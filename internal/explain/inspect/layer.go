package inspect

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/parallel"
	"github.com/ogive-go/ogive/internal/explain/health"
	"github.com/ogive-go/ogive/nn"
)

// A Layer holds the measures of one layer's activation, over all tokens. Shares run from 0 to 1.
type Layer struct {
	Layer      int    `json:"layer"`
	Activation string `json:"activation"`
	Gated      bool   `json:"gated"`
	Units      int    `json:"units"`

	// These describe what the activation receives.
	Mean      float     `json:"mean"`
	Deviation float     `json:"std"`
	Min       float     `json:"min"`
	Max       float     `json:"max"`
	Negative  float     `json:"negative"`
	Dead      float     `json:"dead"`
	Saturated float     `json:"saturated"`
	Histogram Histogram `json:"histogram"`

	// These describe what the next projection receives.
	Sparsity float   `json:"sparsity"`
	Largest  []Place `json:"largest"` // by size, each in another unit

	f      ogive.Func
	inputs *distribution
}

// A Place is a value, with where it occurred.
type Place struct {
	Value    float `json:"value"`
	Unit     int   `json:"unit"`
	Text     int   `json:"text"`
	Position int   `json:"position"`
}

// A Histogram has the share of the values in each of some equal bins. The rest lie outside them.
type Histogram struct {
	From   float64   `json:"from"`
	To     float64   `json:"to"`
	Shares []float64 `json:"shares"`
}

const (
	histogramBins = 60
	largestUnits  = 3
	// negligible is the fraction of a token's largest output at or below which an output counts towards the sparsity.
	negligible = 0.01
)

// A meter takes in the values around one activation, some tokens at a time.
type meter struct {
	block        *nn.FeedForward
	health       *health.Meter
	inputs       *distribution
	sum, squares float64
	least, most  float32
	tokens       int
	small        int64    // the outputs that were negligible
	largest      []Place  // of each unit; Position counts the tokens of all texts
	peaks        []uint32 // the bits of their sizes
}

func newMeter(block *nn.FeedForward) *meter {
	m := &meter{
		block: block, health: health.NewMeter(block.Activation(), block.Hidden()), inputs: new(distribution),
		least: float32(math.Inf(1)), most: float32(math.Inf(-1)), largest: make([]Place, block.Hidden()), peaks: make([]uint32, block.Hidden()),
	}
	for unit := range m.largest {
		m.largest[unit].Unit = unit
	}
	return m
}

func (m *meter) add(inputs, outputs []float32) {
	const nanosecondsPerValue = 3
	tasks := [...]func(){
		func() { m.addOutputs(outputs) },
		func() { m.health.Add(inputs) },
		func() { m.addMoments(inputs) },
		func() { m.inputs.add(inputs) },
	}
	parallel.For(len(tasks), time.Duration(len(inputs))*nanosecondsPerValue, func(i int) { tasks[i]() })
}

func (m *meter) addMoments(inputs []float32) {
	least, most, sum, squares := m.least, m.most, 0.0, 0.0
	for _, x := range inputs {
		if !(least <= x && x <= most) { // which is rare, and min and max are slow
			least, most = min(least, x), max(most, x)
		}
		sum, squares = sum+float64(x), squares+float64(x)*float64(x)
	}
	m.least, m.most, m.sum, m.squares = least, most, m.sum+sum, m.squares+squares
}

// addOutputs compares sizes by their bits, which are in the same order. NaN comes after infinity.
func (m *meter) addOutputs(outputs []float32) {
	const infinity = 0x7f800000
	sizeBits := func(y float32) uint32 { return math.Float32bits(y) &^ (1 << 31) }
	for row := range slices.Chunk(outputs, len(m.largest)) {
		peak, small, peaks := uint32(0), int64(0), m.peaks[:len(row)]
		for unit, y := range row {
			size := sizeBits(y)
			if peak = max(peak, size); size > peaks[unit] && size <= infinity {
				peaks[unit], m.largest[unit].Value, m.largest[unit].Position = size, float(y), m.tokens
			}
		}
		limit := sizeBits(negligible * math.Float32frombits(peak))
		for _, y := range row {
			if sizeBits(y) <= limit {
				small++
			}
		}
		if m.tokens++; peak <= infinity {
			m.small += small
		}
	}
}

func (p *Place) size() float64 { return math.Abs(float64(p.Value)) }

// layer returns the measures, once the meter has seen all the texts.
func (m *meter) layer(index int, texts [][]int) Layer {
	count := float64(m.tokens) * float64(m.block.Hidden())
	mean := m.sum / count
	dead, saturated := m.health.Shares()
	from, to := m.inputs.bulk()
	l := Layer{
		Layer: index, Activation: m.block.Activation().String(), Gated: m.block.IsGated(), Units: m.block.Hidden(),
		Mean: float(mean), Deviation: float(math.Sqrt(max(m.squares/count-mean*mean, 0))), Min: float(m.least), Max: float(m.most),
		Negative: float(m.inputs.shareBelow(0)), Dead: float(dead), Saturated: float(saturated),
		Histogram: m.inputs.histogram(from, to, histogramBins), Sparsity: float(float64(m.small) / count),
		f: m.block.Activation(), inputs: m.inputs,
	}
	slices.SortStableFunc(m.largest, func(a, b Place) int { return cmp.Compare(b.size(), a.size()) })
	for _, p := range m.largest[:min(largestUnits, len(m.largest))] {
		for ; p.Position >= len(texts[p.Text]); p.Text++ {
			p.Position -= len(texts[p.Text])
		}
		l.Largest = append(l.Largest, p)
	}
	return l
}
