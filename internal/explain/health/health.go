// Package health measures how many of a layer's units are dead or saturated, and so have stopped learning.
package health

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
)

// Definitions explains the results of [Units] to the reader of a report.
const Definitions = "Dead is the share of units whose derivative is 0 on every row. " +
	"Saturated is the share of values in a flat tail, where the derivative stays below 5% of its largest; " +
	"a rectifier's zeros do not count."

// Units returns the dead and saturated shares of a layer, from 0 to 1. inputs holds
// what its activation f receives, in rows of width units. NaN counts as neither.
func Units(f ogive.Func, inputs []float32, width int) (dead, saturated float64) {
	if len(inputs) == 0 {
		return 0, 0
	}
	return deadShare(f, inputs, width), saturatedShare(f, inputs)
}

func deadShare(f ogive.Func, inputs []float32, width int) float64 {
	ones, derivatives := slices.Repeat([]float32{1}, width), make([]float32, width)
	dead := make([]int, width) // the units whose derivative has been 0 on every row so far
	for unit := range dead {
		dead[unit] = unit
	}
	for row := range slices.Chunk(inputs, width) {
		ogive.Backward(f, derivatives, ones, row)
		if dead = slices.DeleteFunc(dead, func(unit int) bool { return derivatives[unit] != 0 }); len(dead) == 0 {
			break
		}
	}
	return float64(len(dead)) / float64(width)
}

func saturatedShare(f ogive.Func, inputs []float32) float64 {
	shape := properties.Describe(f)
	left, right := saturationEdge(shape.Left, -1), saturationEdge(shape.Right, 1)
	count := 0
	for _, x := range inputs {
		if x < left {
			count++
		}
		if x > right {
			count++
		}
	}
	return float64(count) / float64(len(inputs))
}

// saturationEdge returns the input beyond which values count as saturated. side is −1 for the left tail and 1 for the right.
func saturationEdge(t properties.Tail, side int) float32 {
	if t.Saturation == properties.Hard && t.Limit == 0 { // a rectifier is meant to output 0 there
		return float32(math.Inf(side))
	}
	return float32(t.Edge)
}
