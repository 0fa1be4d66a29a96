package conv

import (
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A few output channels would leave most lanes of a panel idle. So the panel gets those channels once for each
// row of the window, side by side, and each line of input is multiplied only once. A line of output
// is then the sum of one part of each of the product lines that its windows cover.

func (s *source) stacksRows(outChannels int) bool {
	return s.vertical.stride == 1 && s.vertical.size > 1 && s.vertical.size*outChannels <= narrow
}

// stackWeights sets dst to a panel with the rows of the window side by side.
func (s *source) stackWeights(dst, panel []float32, outChannels int) {
	clear(dst)
	for row := range s.vertical.size {
		engine.CopyRows(dst[row*outChannels:], panel[row*s.runLength()*narrow:], s.runLength(), outChannels, narrow, narrow)
	}
}

// byStackedRows computes some lines of an image.
func (j *productJob) byStackedRows(scratch *memory.Scratch, image int, lines span) {
	b, width, channels, size := j.band(scratch, image, lines), j.horizontal.out, j.panels.channels, j.vertical.size
	lineSize, inputLines := width*narrow, lines.count+size-1
	b.next.spreadOver(intmath.CeilDiv(inputLines, 2) * j.callsPerTwoLines())
	ring := intmath.RoundUp(size+1, 2) // of product lines: those of a window, and one more that is computed with them
	products, sum := memory.Take[float32](scratch, ring*lineSize), memory.Take[float32](scratch, lineSize)[:lineSize-narrow+channels]
	p := lineProduct{dstStride: narrow, dstLineStride: lineSize, aLineStride: b.lineStride, runs: 1, panelWidth: narrow, weights: j.weights, bias: j.bias}
	multiplied := 0
	for line := range lines.count {
		for ; multiplied < line+size; multiplied += 2 {
			p.dst, p.a, p.lines = products[multiplied%ring*lineSize:], b.data[multiplied*b.lineStride:], min(inputLines-multiplied, 2)
			j.multiplyLines(&p, &b.next)
		}
		soFar := products[line%ring*lineSize:] // which has the bias
		for row := 1; row < size; row++ {
			kernel.Combine(sum, soFar, products[(line+row)%ring*lineSize+row*channels:], 1, 1, false)
			soFar = sum
		}
		engine.CopyRows(j.dst[image*j.imageStride+(lines.first+line)*j.lineStride:], sum, width, channels, j.pixelStride, narrow)
	}
}
