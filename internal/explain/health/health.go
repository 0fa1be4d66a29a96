// Package health measures how many of a layer's units have stopped learning.
package health

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/explain/properties"
)

// Definitions says what the shares of [Units] mean, for a report.
const Definitions = "Dead is the share of units whose derivative is 0 on every row. " +
	"Saturated is the share of values in a flat tail, where the derivative stays below 5% of its largest; " +
	"a rectifier's zeros do not count."

// Units returns the dead and saturated shares, from 0 to 1, of a layer whose
// activation f has the inputs pre, in rows of width units. See [Definitions].
// NaN counts as neither.
func Units(f ogive.Func, pre []float32, width int) (dead, saturated float64) {
	if len(pre) == 0 {
		return 0, 0
	}
	return deadShare(f, pre, width), saturatedShare(f, pre)
}

func deadShare(f ogive.Func, pre []float32, width int) float64 {
	ones, slopes := slices.Repeat([]float32{1}, width), make([]float32, width)
	silent := make([]int, width) // the units that no row has woken so far
	for unit := range silent {
		silent[unit] = unit
	}
	for row := range slices.Chunk(pre, width) {
		ogive.Backward(f, slopes, ones, row)
		if silent = slices.DeleteFunc(silent, func(unit int) bool { return slopes[unit] != 0 }); len(silent) == 0 {
			break
		}
	}
	return float64(len(silent)) / float64(width)
}

func saturatedShare(f ogive.Func, pre []float32) float64 {
	shape := properties.Describe(f)
	left, right := edge(shape.Left, -1), edge(shape.Right, 1)
	count := 0
	for _, x := range pre {
		if x < left {
			count++
		}
		if x > right {
			count++
		}
	}
	return float64(count) / float64(len(pre))
}

// edge returns the input beyond which values count as saturated, on the side of sign.
func edge(t properties.Tail, sign int) float32 {
	if t.Saturation == properties.Hard && t.Limit == 0 { // switched off, which is a rectifier's job
		return float32(math.Inf(sign))
	}
	return float32(t.Edge)
}
