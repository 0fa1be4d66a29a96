package engine

import "github.com/ogive-go/ogive/internal/engine/kernel"

// A Halving is max pooling of 2×2 pixels with a stride of 2, on images with their channels last whose height and width
// are even. Its methods take any whole number of pairs of lines, and run on the caller's thread. buffer holds one line.
type Halving struct{ Width, Channels int }

func (h Halving) lineSize() int { return h.Width * h.Channels }

// windows describes the left pixel of each window in a line.
func (h Halving) windows() kernel.Lines {
	return kernel.Rows(h.Width/2, h.Channels, 2*h.Channels, false)
}

// Forward sets dst to the maximum of each window of x.
func (h Halving) Forward(dst, x, buffer []float32) {
	for line, c := h.lineSize(), h.Channels; len(x) > 0; dst, x = dst[line/2:], x[2*line:] {
		kernel.MaxOfFour(buffer, x, x[c:], x[line:], x[line+c:], h.windows())
		CopyRows(dst, buffer, h.Width/2, c, c, 2*c)
	}
}

// Backward replaces x by its gradient.
func (h Halving) Backward(x, dy, buffer []float32) {
	for line, c := h.lineSize(), h.Channels; len(x) > 0; dy, x = dy[line/2:], x[2*line:] {
		CopyRows(buffer, dy, h.Width/2, c, 2*c, c)
		kernel.MaxOfFourBackward(x, x[c:], x[line:], x[line+c:], buffer, h.windows())
	}
}
