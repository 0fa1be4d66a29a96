package network

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/nn"
)

// patches is a layer that cuts an image into squares, and lays them one after another. Zeros fill
// those that overhang the right or the bottom edge. It passes no gradient back, so it must come first.
type patches struct {
	image nn.ImageShape
	side  int
}

func (p patches) across() int   { return intmath.CeilDiv(p.image.Width, p.side) }
func (p patches) count() int    { return intmath.CeilDiv(p.image.Height, p.side) * p.across() }
func (p patches) patchLen() int { return p.side * p.side * p.image.Channels }

func (p patches) Dims() (in, out int)      { return p.image.Len(), p.count() * p.patchLen() }
func (p patches) Positions() (in, out int) { return p.image.Height * p.image.Width, p.count() }

func (p patches) Forward(dst, x []float32) {
	clear(dst)
	in, out := p.Dims()
	line, patchLine := p.image.Width*p.image.Channels, p.side*p.image.Channels
	for example := range len(x) / in {
		for y := range p.image.Height {
			from := x[example*in+y*line:][:line]
			for i := range p.across() {
				patch := dst[example*out+(y/p.side*p.across()+i)*p.patchLen():]
				copy(patch[y%p.side*patchLine:][:patchLine], from[i*patchLine:])
			}
		}
	}
}

func (p patches) Train(dst, x []float32, _ *rand.Rand) { p.Forward(dst, x) }
func (patches) Backward(_, _, _ []float32)             {}
func (patches) Parameters() []nn.Parameter             { return nil }
