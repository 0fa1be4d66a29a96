package space

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"
	"sync"

	"github.com/ogive-go/ogive"
)

const probes = 48

// A curve holds a function's values at the probe points.
type curve [probes]float64

// probePoints returns irregular points from 0.011 to 11.3 in size, in increasing order and symmetric about 0.
var probePoints = sync.OnceValue(func() (x curve) {
	for i := range probes / 2 {
		size := 11.3 * math.Pow((float64(i)+0.7)/(probes/2-0.3), 1.97)
		x[probes/2+i], x[probes/2-1-i] = size, -size
	}
	return x
})

// curvesOf returns the curve of f, followed by its curves with each learned parameter moved up and down.
// Those tell sin(a*x) from a*sin(x), which start as one function and do not stay so.
func curvesOf(f ogive.Func) []curve {
	const nudge = 0.0937
	x, learned := probePoints(), f.Learned()
	of := func(f ogive.Func) (y curve) {
		ogive.Forward(f, y[:], x[:])
		return y
	}
	curves := []curve{of(f)}
	for moved := range learned {
		for _, by := range []float64{nudge, -nudge} {
			values := make([]float64, len(learned))
			for i, p := range learned {
				values[i] = p.Value
			}
			values[moved] += by
			if g, err := f.WithLearned(values...); err == nil {
				curves = append(curves, of(g))
			}
		}
	}
	return curves
}

// precision is the difference below which values are equal: absolute up to 1, and relative beyond.
const precision = 1e-7

func isClose(a, b float64) bool { return math.Abs(math.Asinh(a)-math.Asinh(b)) < precision }

func (c curve) isConstant() bool { return isClose(slices.Min(c[:]), slices.Max(c[:])) }

func (c curve) isLinear() bool {
	x := probePoints()
	slope := (c[probes-1] - c[0]) / (x[probes-1] - x[0])
	for i, y := range c {
		if !isClose(y, c[0]+slope*(x[i]-x[0])) {
			return false
		}
	}
	return true
}

// fingerprint hashes the result of [curvesOf]. The order of the parameters, those that have no effect, and
// mirroring the input do not change it. Nor does negating the output, unless keepSign is set.
func fingerprint(curves []curve, keepSign bool) uint64 {
	rounded := make([][]int64, len(curves))
	for i, c := range curves {
		rounded[i] = make([]int64, probes)
		for j, y := range c {
			if steps := math.Round(math.Asinh(y) / precision); math.Abs(steps) < 1e18 { // NaN and the infinities stay 0
				rounded[i][j] = int64(steps)
			}
		}
	}
	// The variants are f(x), f(−x), −f(x) and −f(−x).
	lowest, variants := uint64(math.MaxUint64), 4
	if keepSign {
		variants = 2
	}
	for variant := range variants {
		var hashes []int64
		for _, values := range rounded {
			hashes = append(hashes, int64(hash(values)))
			slices.Reverse(values)
			for j := 0; variant == 1 && j < probes; j++ {
				values[j] = -values[j]
			}
		}
		set := slices.Compact(slices.Sorted(slices.Values(hashes)))
		lowest = min(lowest, hash(append(set, hashes[0])))
	}
	return lowest
}

func hash(values []int64) uint64 {
	bytes := make([]byte, 0, 8*len(values))
	for _, v := range values {
		bytes = binary.LittleEndian.AppendUint64(bytes, uint64(v))
	}
	h := fnv.New64a()
	_, _ = h.Write(bytes) // a hash never fails
	return h.Sum64()
}
