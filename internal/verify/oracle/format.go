package oracle

import (
	"math"
	"strconv"
)

// A Format is a floating-point type that the contract has bounds for. The
// 16-bit types have none of their own: they round the float32 result.
type Format int

// The formats, each numbered by the bits in its significand.
const (
	Float32 Format = 24
	Float64 Format = 53
)

func (f Format) String() string { return pick(f == Float32, "float32", "float64") }

// Round returns the nearest number of the format.
func (f Format) Round(v float64) float64 { return pick(f == Float32, float64(float32(v)), v) }

// Max returns the largest finite number.
func (f Format) Max() float64 { return pick(f == Float32, math.MaxFloat32, math.MaxFloat64) }

// MinNormal returns the smallest positive normal number.
func (f Format) MinNormal() float64 { return pick(f == Float32, 0x1p-126, 0x1p-1022) }

// Epsilon returns the gap between 1 and the next number.
func (f Format) Epsilon() float64 { return pow2(1 - int(f)) }

// ULP returns the gap between the numbers of v's binade, or of the nearest
// binade that the format has.
func (f Format) ULP(v float64) float64 {
	const exponentBits = 0x7ff << 52
	size := min(max(math.Abs(v), f.MinNormal()), f.Max())
	return math.Float64frombits(math.Float64bits(size)&exponentBits) * f.Epsilon()
}

// distance returns how far got, which is not NaN, lies from truth. A result of 0 is
// right for any truth below the smallest normal number, and an infinity for any
// truth beyond the largest.
func (f Format) distance(got float64, truth extended) extended {
	switch {
	case got == 0:
		return relu(plus(-f.MinNormal(), abs(truth)))
	case math.IsInf(got, 0):
		overflows := times(math.Copysign(1, got), truth).compare(extend(f.Max())) > 0
		return pick(overflows, extended{}, nearInfinity)
	}
	return abs(plus(-got, truth))
}

// ulps returns the distance in ULP of the truth.
func (f Format) ulps(got float64, truth extended) float64 {
	return f.distance(got, truth).div(extend(f.ULP(truth.float64()))).float64()
}

func isFinite(v float64) bool { return math.Abs(v) < inf }

// Text returns the shortest decimal that reads back as v rounded to the format.
func (f Format) Text(v float64) string {
	return strconv.FormatFloat(v, 'g', -1, pick(f == Float32, 32, 64))
}
