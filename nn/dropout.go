package nn

import (
	"math"
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine"
)

// Dropout zeroes each element with probability p in training, and scales the rest
// by 1/(1 − p). In inference it is the identity.
type Dropout struct{ dropper }

// NewDropout returns a Dropout for p between 0 and 1. With 0 it costs nothing in place.
func NewDropout(p float64) *Dropout {
	checkRange("dropout probability", p, 0, 1)
	d := &Dropout{dropper{p: p, scale: float32(1 / (1 - p))}}
	d.init()
	return d
}

// AlphaDropout is the dropout of SELU networks. It sets each element to SELU's lower
// limit with probability p, and then restores a mean of 0 and a variance of 1.
type AlphaDropout struct{ dropper }

// NewAlphaDropout returns an AlphaDropout for p between 0 and 1.
func NewAlphaDropout(p float64) *AlphaDropout {
	checkRange("dropout probability", p, 0, 1)
	const limit = -1.7580993408473766
	scale := 1 / math.Sqrt((1-p)*(1+p*limit*limit))
	d := &AlphaDropout{dropper{p: p, scale: float32(scale), limit: limit}}
	d.init()
	return d
}

// A dropper is both kinds of dropout. It replaces each element by limit with probability p,
// subtracts the mean that this adds, and multiplies by scale. Its factors are the mask:
// scale where an element is kept, and 0 elsewhere.
type dropper struct {
	randomFactors
	p            float64
	scale, limit float32
}

// Forward copies x to dst.
func (*dropper) Forward(dst, x []float32) {
	if sameRows(dst, x, 1) > 0 && &dst[0] != &x[0] {
		copy(dst, x)
	}
}

// Train draws which elements to drop. dst may be x.
func (d *dropper) Train(dst, x []float32, rng *rand.Rand) {
	switch {
	case d.p == 0:
		d.Forward(dst, x)
	case d.p == 1:
		d.train(dst, x, rng, func(mask, _ []float32, _ *stream) { clear(mask) }, nil)
	case d.limit == 0:
		d.train(dst, x, rng, d.draw, nil)
	default:
		d.train(dst, x, rng, d.draw, d.shift)
	}
}

// byteFactors turns 8 bits, which are set for dropped elements, into their 8 factors of 0 or 1.
var byteFactors = func() (table [256][8]float32) {
	for b := range table {
		for bit := range table[b] {
			table[b][bit] = float32(1 - b>>bit&1)
		}
	}
	return table
}()

func (d *dropper) draw(mask, _ []float32, source *stream) {
	rest := mask
	for ; len(rest) >= 64; rest = rest[64:] {
		expandBits((*[64]float32)(rest), biasedBits(d.p, source))
	}
	if len(rest) > 0 {
		var last [64]float32
		expandBits(&last, biasedBits(d.p, source))
		copy(rest, last[:])
	}
	engine.Affine(mask, mask, d.scale, 0)
}

func expandBits(dst *[64]float32, bits uint64) {
	for i := 0; i < len(dst); i += 8 {
		*(*[8]float32)(dst[i:]) = byteFactors[uint8(bits)]
		bits >>= 8
	}
}

// shift finishes alpha dropout. It adds limit·(scale − mask), which puts the limit in
// the dropped elements, and subtracts the mean of that term.
func (d *dropper) shift(dst, mask []float32) {
	engine.Combine(dst, dst, mask, 1, -d.limit)
	engine.Affine(dst, dst, 1, d.limit*d.scale*float32(1-d.p))
}

// Backward passes on the gradient of the elements that the last Train kept. dx may be dy.
// x serves only to check that it is that Train's input, and may be nil.
func (d *dropper) Backward(dx, dy, x []float32) {
	if d.p > 0 {
		d.backward(dx, dy, x)
	} else if dx != nil {
		d.Forward(dx, dy)
	}
}
