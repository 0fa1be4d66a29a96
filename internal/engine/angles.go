package engine

import (
	"math"
	"math/bits"

	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// sine sets dst to sin(x + quarterTurns·π/2), for any x. The spare buffers are as long as x, and at least twice shortestRow.
func sine[T kernel.Real](dst, x []T, spare [2][]T, quarterTurns uint64) {
	angles, largest, results := spare[0], spare[1][:1], dst
	if len(x) < shortestRow {
		clear(angles[:shortestRow])
		results = spare[1][shortestRow:]
	}
	if len(x) < shortestRow || &dst[0] == &x[0] { // the angles must fill a row, and outlast the results
		x = angles[:copy(angles, x)]
	}
	row := kernel.Lines{Count: 1, Length: max(len(x), shortestRow)}
	if quarterTurns == 0 {
		kernel.Sin(results, x[:row.Length], largest, row)
	} else {
		kernel.Cos(results, x[:row.Length], largest, row)
	}
	if len(x) < shortestRow {
		copy(dst, results)
	}
	if largest[0] <= kernel.LargestAngle {
		return
	}

	for i, v := range x {
		angles[i] = T(math.NaN()) // marks a result that is right already
		if size := math.Abs(float64(v)); kernel.LargestAngle < size && size <= math.MaxFloat64 {
			angles[i] = T(reduceAngle(float64(v), quarterTurns))
		}
	}
	kernel.Sin(angles, angles, largest, row)
	for i, v := range angles[:len(x)] {
		if !math.IsNaN(float64(v)) {
			dst[i] = v
		}
	}
}

// shortestRow is the least that a pass over long rows takes: the widest vector.
const shortestRow = 16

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
