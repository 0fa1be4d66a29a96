package nn

import (
	"math"
	"math/rand/v2"
	"time"
)

// An Init fills the weights of a layer with the given widths.
type Init func(weight []float32, in, out int, rng *rand.Rand)

// LeCun draws normal weights of variance 1/in, which SELU networks need.
func LeCun(weight []float32, in, _ int, rng *rand.Rand) {
	fillNormal(weight, math.Sqrt(1/float64(in)), rng)
}

// Glorot draws normal weights of variance 2/(in + out), as xavier_normal_ does.
// It suits tanh and sigmoid.
func Glorot(weight []float32, in, out int, rng *rand.Rand) {
	fillNormal(weight, math.Sqrt(2/float64(in+out)), rng)
}

// He draws normal weights of variance 2/in, as kaiming_normal_ does. It suits ReLU
// and functions shaped like it.
func He(weight []float32, in, _ int, rng *rand.Rand) {
	fillNormal(weight, math.Sqrt(2/float64(in)), rng)
}

// Normal returns an Init that draws normal weights of variance gain²/in.
func Normal(gain float64) Init {
	checkRange("gain", gain, 0, math.MaxFloat32)
	return func(weight []float32, in, _ int, rng *rand.Rand) {
		fillNormal(weight, gain/math.Sqrt(float64(in)), rng)
	}
}

// Uniform draws weights between ±1/√in, as torch.nn.Linear does by default.
func Uniform(weight []float32, in, _ int, rng *rand.Rand) {
	step := float32(0x1p-31 / math.Sqrt(float64(in)))
	drawPieces(len(weight), rng, 8*time.Microsecond, func(from, to int, source *stream) {
		piece := weight[from:to]
		for i := 0; i < len(piece); i += 2 {
			bits := source.Uint64() // enough for two weights
			piece[i] = step * float32(int32(bits))
			if i+1 < len(piece) {
				piece[i+1] = step * float32(int32(bits>>32))
			}
		}
	})
}

func fillNormal(weight []float32, deviation float64, rng *rand.Rand) {
	drawPieces(len(weight), rng, 30*time.Microsecond, func(from, to int, source *stream) {
		piece, normal := weight[from:to], rand.New(source)
		for i := range piece {
			piece[i] = float32(deviation * normal.NormFloat64())
		}
	})
}
