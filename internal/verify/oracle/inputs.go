package oracle

import (
	"math"
	"math/rand/v2"
)

// EdgeCases returns the inputs at which kernels most often go wrong, each with its nearest
// neighbours: zeros, infinities, NaN, the ends of the format, the curve's
// corners, and the points at which an exponential or a power overflows or underflows.
func (c *Curve) EdgeCases() []float64 {
	f := c.format
	centres := append(c.Corners(), 0, f.MinNormal(), f.Max(), f.Max()/2, math.Sqrt(f.Max()), math.Cbrt(f.Max()),
		math.Sqrt(f.MinNormal()), math.Cbrt(f.MinNormal()), f.Epsilon(), 0x1p22, 0x1p23, 0x1p31, 0x1p52, 0x1p63)
	// The last three are the zeros of the derivatives of gelu, mish and silu.
	arguments := []float64{0.25, 0.5, 1, 1.5, 2, 3, 4, 8, 16, 20, 0.7517915246935645, 1.1924312145154952, 1.2784645427610738}
	for _, bits := range []float64{0.5, 1, 24, 25, 53, 54, 126, 127, 128, 149, 150, 1022, 1023, 1024, 1074, 1075} {
		arguments = append(arguments, bits*math.Ln2, bits*math.Ln2/2, math.Sqrt(2*bits*math.Ln2))
	}
	for _, z := range arguments {
		centres = append(centres, c.unscale(z))
	}

	inputs := []float64{math.NaN(), math.Copysign(math.NaN(), -1), inf, -inf}
	for _, centre := range centres {
		for step := -3.0; step <= 3; step++ {
			x := f.Round(centre + step*f.ULP(centre)/2)
			inputs = append(inputs, x, -x)
		}
	}
	return inputs
}

// Sample draws n inputs, from a mixture that covers the middle of the curve,
// its tails until they underflow, and every binade.
func (c *Curve) Sample(rng *rand.Rand, n int) []float64 {
	_, top := math.Frexp(c.format.Max())
	bottom := -top - int(c.format)
	widths := []float64{1, 3, 6, 12, 40, pick(c.format == Float32, 110.0, 760)}
	inputs := make([]float64, n)
	for i := range inputs {
		x := 2*rng.Float64() - 1
		switch kind := i % (len(widths) + 2); kind {
		case len(widths):
			x = c.unscale(math.Ldexp(x, 8-rng.IntN(int(c.format)+16)))
		case len(widths) + 1:
			x = math.Ldexp(x, bottom+rng.IntN(top-bottom+1))
		default:
			x = c.unscale(x * widths[kind])
		}
		// Float64 draws multiples of 2⁻⁵³, whose low bits would otherwise be zero.
		inputs[i] = c.format.Round(x * (1 - 0x1p-30*rng.Float64()))
	}
	return inputs
}

// unscale returns the input that the curve's parameter scales to z.
func (c *Curve) unscale(z float64) float64 { return pick(c.rate == 0, z, z/c.rate) }
