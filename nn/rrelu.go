package nn

import (
	"math"
	"math/rand/v2"

	"github.com/ogive-go/ogive"
)

// RReLU is a leaky ReLU that draws a slope for each element in training, and uses
// their mean in inference.
type RReLU struct {
	randomFactors
	lower, upper float64
}

// NewRReLU returns an RReLU whose slopes are uniform between lower and upper, in
// 65,536 steps. PyTorch's defaults are 1/8 and 1/3.
func NewRReLU(lower, upper float64) *RReLU {
	checkRange("upper slope", upper, -math.MaxFloat32, math.MaxFloat32)
	checkRange("lower slope", lower, -math.MaxFloat32, upper)
	r := &RReLU{lower: lower, upper: upper}
	r.init()
	return r
}

// Forward is a leaky ReLU with the mean slope.
func (r *RReLU) Forward(dst, x []float32) { ogive.LeakyReLU(dst, x, (r.lower+r.upper)/2) }

// Train sets dst to x where x > 0, and to x times a new slope elsewhere.
func (r *RReLU) Train(dst, x []float32, rng *rand.Rand) { r.train(dst, x, rng, r.draw, nil) }

func (r *RReLU) draw(slopes, x []float32, source *stream) {
	step := (r.upper - r.lower) / (1 << 16)
	first, spacing := float32(r.lower+step/2), float32(step)
	var bits uint64
	for i, v := range x {
		if i%4 == 0 {
			bits = source.Uint64()
		}
		// positive is all ones if v > 0, and picks 1 or the slope. A branch would be mispredicted half of the time.
		positive := uint32(-int64(int32(math.Float32bits(v))) >> 63)
		slope := math.Float32bits(first + spacing*float32(uint16(bits)))
		slopes[i] = math.Float32frombits(slope&^positive | math.Float32bits(1)&positive)
		bits >>= 16
	}
}

// Backward sets dx to dy times the slopes of the last Train. x serves only to check that
// it is that Train's input, and may be nil.
func (r *RReLU) Backward(dx, dy, x []float32) { r.backward(dx, dy, x) }
