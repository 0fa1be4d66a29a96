// Package health measures how many of a layer's units are dead or saturated, and so have stopped learning.
package health

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
)

// Definitions explains the results of [Units] to the reader of a report.
const Definitions = "Dead is the share of units whose derivative is 0 for every input. " +
	"Saturated is the share of values in a flat tail, where the derivative stays below 5% of its largest; " +
	"a rectifier's zeros do not count."

// Units returns the dead and saturated shares of a layer, from 0 to 1. inputs holds
// what its activation f receives, in rows of width units. NaN counts as neither.
func Units(f ogive.Func, inputs []float32, width int) (dead, saturated float64) {
	m := NewMeter(f, width)
	m.Add(inputs)
	return m.Shares()
}

// A Meter is [Units] for inputs that come a few rows at a time.
type Meter struct {
	f                 ogive.Func
	left, right       float32 // inputs beyond these are saturated
	ones, derivatives []float32
	dead              []int // the units whose derivative has been 0 on every row so far
	values, saturated int64
}

// NewMeter returns a meter for a layer of width units with the activation f.
func NewMeter(f ogive.Func, width int) *Meter {
	shape := properties.Describe(f)
	m := &Meter{
		f: f, left: saturationEdge(shape.Left, -1), right: saturationEdge(shape.Right, 1),
		ones: slices.Repeat([]float32{1}, width), derivatives: make([]float32, width), dead: make([]int, width),
	}
	for unit := range m.dead {
		m.dead[unit] = unit
	}
	return m
}

// Add takes in some rows of inputs.
func (m *Meter) Add(inputs []float32) {
	for rest := inputs; len(rest) > 0 && len(m.dead) > 0; rest = rest[len(m.ones):] {
		ogive.Backward(m.f, m.derivatives, m.ones, rest[:len(m.ones)])
		m.dead = slices.DeleteFunc(m.dead, func(unit int) bool { return m.derivatives[unit] != 0 })
	}
	left, right, count := m.left, m.right, int64(0)
	for _, x := range inputs {
		if x < left {
			count++
		}
		if x > right {
			count++
		}
	}
	m.values, m.saturated = m.values+int64(len(inputs)), m.saturated+count
}

// Shares returns the dead and saturated shares of all the inputs so far.
func (m *Meter) Shares() (dead, saturated float64) {
	if m.values == 0 {
		return 0, 0
	}
	return float64(len(m.dead)) / float64(len(m.ones)), float64(m.saturated) / float64(m.values)
}

// saturationEdge returns the input beyond which values count as saturated. side is −1 for the left tail and 1 for the right.
func saturationEdge(t properties.Tail, side int) float32 {
	if t.Saturation == properties.Hard && t.Limit == 0 { // a rectifier is meant to output 0 there
		return float32(math.Inf(side))
	}
	return float32(t.Edge)
}
