package engine

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A Halving is max pooling of 2×2 pixels with a stride of 2, on images with their channels last whose height and width
// are even. Its methods take any whole number of pairs of lines, and run on the caller's thread.
type Halving struct{ Width, Channels int }

func (h Halving) lineSize() int { return h.Width * h.Channels }

// taps lists the four pixels of a window.
func (h Halving) taps(scratch *memory.Scratch) []kernel.Tap {
	taps := memory.Take[kernel.Tap](scratch, 4)
	for i := range taps {
		taps[i] = kernel.Tap{Offset: (i/2*h.lineSize() + i%2*h.Channels) * sizeOf[float32](), Number: float32(i)}
	}
	return taps
}

// forward sets dst to the maximum of each window of x.
func (h Halving) forward(dst, x []float32, taps []kernel.Tap) {
	for line, c := h.lineSize(), h.Channels; len(x) > 0; dst, x = dst[line/2:], x[2*line:] {
		kernel.PoolMax(dst, x, taps, h.Width/2, c, c, 2*c)
	}
}

// backward replaces x by its gradient. buffer holds one line.
func (h Halving) backward(x, dy, buffer []float32, taps []kernel.Tap) {
	line, c := h.lineSize(), h.Channels
	for winners := buffer[line/2:]; len(x) > 0; dy, x = dy[line/2:], x[2*line:] {
		kernel.PoolArgmax(buffer, winners, x, taps, h.Width/2, c, c, 2*c)
		kernel.PoolSpreadToWinners(x, dy, winners, taps, h.Width/2, c, 2*c, c)
	}
}
