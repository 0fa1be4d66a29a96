package attention

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A Rotary turns features i and i + len(Frequencies) of each head of queries and keys by the angle
// position·Frequencies[i], and multiplies them by Factor.
type Rotary struct {
	Frequencies []float32
	Factor      float32
}

// Rotate applies r, in place, to texts whose first token has the given position. With transposed, it turns
// the other way, which is its backward pass.
func (c *Config) Rotate(r Rotary, in Inputs, lengths []int, firstPosition int, transposed bool) {
	if len(r.Frequencies) == 0 {
		return
	}
	tokens, longest := 0, 0
	for _, length := range lengths {
		tokens, longest = tokens+length, max(longest, length)
	}
	const elementsPerNanosecond = 8
	work := time.Duration(tokens * (c.Heads + c.KeyValueHeads) * 2 * len(r.Frequencies) / elementsPerNanosecond)
	parallel.Do(rotaryJob{c, r, in, lengths, longest, firstPosition, transposed}, intmath.CeilDiv(longest, rotaryPositions), work)
}

const rotaryPositions = 16

// A rotaryJob has a task for each rotaryPositions positions, in all the texts. Their sines and cosines cost
// so little beside the projections that no table is kept.
type rotaryJob struct {
	*Config
	Rotary
	in                     Inputs
	lengths                []int
	longest, firstPosition int
	transposed             bool
}

func (j rotaryJob) Run(task int) {
	scratch := memory.Borrow()
	half, places := len(j.Frequencies), span{task * rotaryPositions, min((task+1)*rotaryPositions, j.longest)}
	sin, cos := memory.Take[float32](scratch, places.count()*half), memory.Take[float32](scratch, places.count()*half)
	for i := range places.count() {
		// Each angle is rounded to float32, as it is in the frameworks that trained the models.
		kernel.Affine(sin[i*half:][:half], j.Frequencies, float32(j.firstPosition+places.first+i), 0, false)
	}
	engine.SinCos(sin, cos, sin)
	sinFactor := j.Factor
	if j.transposed {
		sinFactor = -sinFactor
	}
	kernel.Affine(sin, sin, sinFactor, 0, false)
	kernel.Affine(cos, cos, j.Factor, 0, false)

	origin := 0
	for _, length := range j.lengths {
		for i := range min(places.end, length) - places.first {
			in := j.head(j.in, origin+places.first+i, 0)
			kernel.Rotate(in.Q.Data, in.Q.Data[half:], cos[i*half:], sin[i*half:], kernel.Lines{Count: j.Heads, Length: half, Stride: j.HeadSize})
			kernel.Rotate(in.K.Data, in.K.Data[half:], cos[i*half:], sin[i*half:], kernel.Lines{Count: j.KeyValueHeads, Length: half, Stride: j.HeadSize})
		}
		origin += length
	}
	scratch.Release()
}
