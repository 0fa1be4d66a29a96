package program

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// Sine sets dst to sin(x + quarterTurns·π/2), for any x. spare is a buffer at least as long as x.
func Sine[T kernel.Real](dst, x, spare []T, quarterTurns uint64) {
	hasLarge := hasLargeAngle(x, spare)
	if hasLarge { // x is read first, because dst may be x
		for i, v := range x {
			spare[i] = T(math.NaN()) // marks an angle that the kernel can take
			if isLargeAngle(v) {
				spare[i] = T(reduceAngle(float64(v), quarterTurns))
			}
		}
	}
	if quarterTurns == 0 {
		kernel.Sin(dst, x)
	} else {
		kernel.Cos(dst, x)
	}
	if hasLarge {
		kernel.Sin(spare[:len(x)], spare)
		for i, v := range spare[:len(x)] {
			if !math.IsNaN(float64(v)) {
				dst[i] = v
			}
		}
	}
}

func isLargeAngle[T kernel.Real](x T) bool {
	size := math.Abs(float64(x))
	return kernel.LargestAngle < size && size <= math.MaxFloat64
}

// hasLargeAngle reports whether x may hold an angle that is too large for the kernels.
func hasLargeAngle[T kernel.Real](x, spare []T) bool {
	const longestVector = 16 // the least that a pass over long rows takes
	if len(x) >= longestVector {
		kernel.LargestMagnitude(x, spare, kernel.Lines{Count: 1, Length: len(x)})
		return spare[0] > kernel.LargestAngle || math.IsNaN(float64(spare[0]))
	}
	return slices.ContainsFunc(x, isLargeAngle)
}

// reduceAngle returns the angle within ±π/2 whose sine is sin(x + quarterTurns·π/2), by
// Payne and Hanek's method. With x = m·2ᵉ, the bits of 1/(2π) above 2⁻ᵉ give whole
// turns and are skipped. The next 192 give the fraction of a turn to 128 bits, of which at
// most 64 cancel.
func reduceAngle(x float64, quarterTurns uint64) float64 {
	fraction, exponent := math.Frexp(math.Abs(x))
	m, first := uint64(fraction*(1<<53)), uint(exponent-53+64)
	window := func(i uint) uint64 {
		table := kernel.TurnsPerRadian[first/64+i:]
		return table[0]<<(first%64) | table[1]>>(64-first%64)
	}
	carry, _ := bits.Mul64(m, window(2))
	hi, lo := bits.Mul64(m, window(1))
	lo, carry = bits.Add64(lo, carry, 0)
	hi += carry + m*window(0)

	negate := func() {
		lo, carry = bits.Sub64(0, lo, 0)
		hi = -hi - carry
	}
	if x < 0 {
		negate()
	}
	// Taking off the nearest half turn leaves a quarter at most, and may flip the sine.
	hi += quarterTurns << 62
	halfTurns := (hi + 1<<62) >> 63
	hi -= halfTurns << 63
	sign := 1 - 2*float64(halfTurns)
	if int64(hi) < 0 {
		negate()
		sign = -sign
	}

	const twoPi = 0x1.921fb54442d18p2
	zeros := uint(bits.LeadingZeros64(hi))
	top := hi<<zeros | lo>>(64-zeros)
	head, tail := float64(top&^0x7ff), float64(top&0x7ff)
	angle := math.FMA(head, twoPi, float64(head*(2*math.Pi-twoPi))+float64(tail*twoPi))
	return sign * math.Ldexp(angle, -64-int(zeros))
}
