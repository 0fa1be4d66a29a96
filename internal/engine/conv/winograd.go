package conv

import (
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Windows of 3×3 with a stride of 1 take half the multiplications by Winograd's F(4, 3), down the image only.
// A strip of four lines of output reads six of input. Those are combined into six other lines, each of which
// is convolved with its own row of weights, and the six products are combined into the output. Every such
// combination is elementwise over whole lines, and the products are those of a 1×3 window, so the usual
// microkernels do them. Transforming along the lines too would save less than it costs with few channels.
const stripLines, planes = 4, 6

// usesWinograd reports whether the transforms pay, even for one image. It decides the bits, so the batch must have no say.
func (s *source) usesWinograd(outChannels int) bool {
	const leastChannels, leastLines, leastPixels = 10, 8, 144
	v, h := s.vertical, s.horizontal
	return v.size == 3 && h.size == 3 && v.stride == 1 &&
		min(s.channels, outChannels) >= leastChannels && v.out >= leastLines && v.out*h.out >= leastPixels
}

// weightTransform gives the weights of each plane from the three rows of the window.
var weightTransform = [planes][3]float32{
	{1. / 4, 0, 0}, {-1. / 6, -1. / 6, -1. / 6}, {-1. / 6, 1. / 6, -1. / 6}, {1. / 24, 1. / 12, 1. / 6}, {1. / 24, -1. / 12, 1. / 6}, {0, 0, 1},
}

// transformWeights sets dst to the weights of each plane, given a panel with the window's three rows.
func transformWeights(dst, rows []float32) {
	size := len(rows) / 3
	for plane, g := range weightTransform {
		kernel.CombineThree(dst[plane*size:][:size], rows, rows[size:], rows[2*size:], g[0], g[1], g[2])
	}
}

// transformWeightsBackward sets dst to the gradient of a panel's three rows, given that of its planes.
func transformWeightsBackward(dst, dplanes []float32) {
	size := len(dst) / 3
	clear(dst)
	for row := range 3 {
		sum := dst[row*size:][:size]
		for plane := 0; plane < planes; plane += 2 {
			kernel.CombineThree(sum, sum, dplanes[plane*size:], dplanes[(plane+1)*size:], 1, weightTransform[plane][row], weightTransform[plane+1][row])
		}
	}
}

// A stripBuffer holds the six planes of some strips. In a plane their lines follow each other.
type stripBuffer struct {
	data             []float32
	strips, lineSize int
}

func newStripBuffer(scratch *memory.Scratch, strips, lineSize int) stripBuffer {
	return stripBuffer{memory.Take[float32](scratch, planes*strips*lineSize), strips, lineSize}
}

// from returns the buffer from a strip's line in a plane on.
func (b *stripBuffer) from(plane, strip int) []float32 {
	return b.data[(plane*b.strips+strip)*b.lineSize:]
}

// lines returns some elements of each of a strip's lines.
func (b *stripBuffer) lines(strip int, part span) (lines [planes][]float32) {
	for plane := range lines {
		lines[plane] = b.from(plane, strip)[part.first:part.end()]
	}
	return lines
}

// insideLine returns the columns of input that the windows read, and their elements in a line with its padding.
func (s *source) insideLine() (columns, elements span) {
	columns = s.horizontal.reads(upTo(s.horizontal.out)).within(s.horizontal.in)
	return columns, span{(columns.first - s.horizontal.origin) * s.channels, columns.count * s.channels}
}

// newInputBuffer returns a buffer for transformInput, with zeros in the padding of each line.
func (s *source) newInputBuffer(scratch *memory.Scratch, strips int) stripBuffer {
	b := newStripBuffer(scratch, strips, (s.horizontal.out+2)*s.channels)
	_, inside := s.insideLine()
	filled := 0
	for start := inside.first; start < len(b.data); start += b.lineSize {
		clear(b.data[filled:start])
		filled = start + inside.count
	}
	clear(b.data[filled:])
	return b
}

// transformInput fills b for some lines of an image's output. zeros is a line of them.
func (s *source) transformInput(b *stripBuffer, image int, lines span, zeros []float32) {
	inside, part := s.insideLine()
	for strip := range intmath.CeilDiv(lines.count, stripLines) {
		var x [planes][]float32
		for i := range x {
			x[i] = zeros
			if row := s.vertical.origin + lines.first + strip*stripLines + i; 0 <= row && row < s.vertical.in {
				x[i] = s.data[image*s.imageSize()+row*s.lineSize()+inside.first*s.channels:]
			}
		}
		v := b.lines(strip, part)
		kernel.WinogradInput(v[1], v[2], v[3], v[4], x[1], x[2], x[3], x[4])
		kernel.CombineThree(v[0], x[0], x[2], x[4], 4, -5, 1)
		kernel.CombineThree(v[5], x[1], x[3], x[5], 4, -5, 1)
	}
}

// stripsInPlane returns how many of the strips over some lines need a plane. Only a strip's fourth line takes the last plane.
func stripsInPlane(plane int, lines span) int {
	if plane == planes-1 {
		return lines.count / stripLines
	}
	return intmath.CeilDiv(lines.count, stripLines)
}

func zeroed(scratch *memory.Scratch, n int) []float32 {
	zeros := memory.Take[float32](scratch, n)
	clear(zeros)
	return zeros
}

// stripsTogether returns how many strips share a pass over the weights. The buffers
// of a single one are more likely to stay in the L1 cache, but large weights cost more to read.
func (j *productJob) stripsTogether() int {
	const smallWeights = 1 << 15
	if len(j.weights) <= smallWeights && j.horizontal.out >= 2*kernel.TileRows {
		return 1
	}
	return 2
}

// byStrips computes some lines of an image. The lines of dst must be contiguous.
func (j *productJob) byStrips(scratch *memory.Scratch, image int, all span) {
	width, padded := j.horizontal.out, j.panels.paddedChannels()
	together := j.stripsTogether()
	inputs, products := j.newInputBuffer(scratch, together), newStripBuffer(scratch, together, width*padded)
	zeros := zeroed(scratch, max(j.lineSize(), padded))
	callsPerPlane := intmath.CeilDiv(j.panels.count()*j.callsPerTwoLines()*together, 2)

	for step := range intmath.CeilDiv(all.count, together*stripLines) {
		lines := all.part(step, together*stripLines)
		strips, dst := intmath.CeilDiv(lines.count, stripLines), j.dst[image*j.imageStride+lines.first*j.lineStride:][:lines.count*j.lineStride]
		j.transformInput(&inputs, image, lines, zeros)

		// Half of the products prefetch the output, and half the next input.
		next := [2]prefetcher{prefetcherOf(dst), j.following(image, lines)}
		next[0].spreadOver(callsPerPlane * planes / 2)
		next[1].spreadOver(callsPerPlane * planes / 2)
		for plane := 0; plane < planes && stripsInPlane(plane, lines) > 0; plane++ {
			bias := zeros
			if plane == 1 { // the one that every line of output takes once
				bias = j.bias
			}
			for i := range j.panels.count() {
				channels, panelWidth := j.panels.at(i)
				j.multiplyLines(&lineProduct{
					dst: products.from(plane, 0)[channels.first:], dstStride: padded, dstLineStride: products.lineSize,
					a: inputs.from(plane, 0), aLineStride: inputs.lineSize, runs: 1, lines: stripsInPlane(plane, lines), panelWidth: panelWidth,
					weights: j.weights[(channels.first*planes+plane*panelWidth)*j.runLength():], bias: bias[channels.first:],
				}, &next[2*plane/planes])
			}
		}

		for strip := range strips {
			m := products.lines(strip, upTo(products.lineSize))
			y, count := m, min(lines.count-strip*stripLines, stripLines) // a line that cannot go straight to dst replaces a product
			for i := 0; i < count && padded == j.pixelStride; i++ {
				y[i] = dst[(strip*stripLines+i)*j.lineStride:][:j.lineStride]
			}
			kernel.WinogradOutput(y[0], y[1], y[2], y[3], m[0], m[1], m[2], m[3], m[4], m[5])
			for i := 0; i < count && padded != j.pixelStride; i++ {
				engine.CopyRows(dst[(strip*stripLines+i)*j.lineStride:], y[i], width, j.pixelStride, j.pixelStride, padded)
			}
		}
	}
}

// addStrips is addBand with a sum for each plane in place of each row of the window.
func (j *gradientJob) addStrips(scratch *memory.Scratch, group int, set span, image int, lines span) {
	width, strips := j.horizontal.out, intmath.CeilDiv(lines.count, stripLines)
	inputs, dproducts := j.newInputBuffer(scratch, strips), newStripBuffer(scratch, strips, width*j.panels.channels)
	zeros, lineSize := zeroed(scratch, max(j.lineSize(), dproducts.lineSize)), dproducts.lineSize
	j.transformInput(&inputs, image, lines, zeros)
	dy := j.dy[(image*j.vertical.out+lines.first)*lineSize:]
	for strip := range strips {
		dm, g := dproducts.lines(strip, upTo(lineSize)), [stripLines][]float32{zeros, zeros, zeros, zeros}
		for i := range min(lines.count-strip*stripLines, stripLines) {
			g[i] = dy[(strip*stripLines+i)*lineSize:]
		}
		kernel.WinogradOutputBackward(dm[1], dm[2], dm[3], dm[4], g[0], g[1], g[2], g[3])
		copy(dm[0], g[0])
		copy(dm[5], g[3])
	}

	// Half of the products prefetch the next input, and half the next dy.
	next := [2]prefetcher{j.following(image, lines), prefetcherOf(dy[lines.count*lineSize : min(2*lines.count*lineSize, len(dy))])}
	for i := range next {
		next[i].spreadOver(set.count * intmath.CeilDiv(j.runLength(), gradientRows()) * planes / 2)
	}
	copied := memory.Take[float32](scratch, strips*width*j.panels.width)
	for plane := 0; plane < planes && stripsInPlane(plane, lines) > 0; plane++ {
		for panel := set.first; panel < set.end(); panel++ {
			sums, dm := j.partial(group, panel), j.panelOf(dproducts.from(plane, 0), panel, stripsInPlane(plane, lines), copied)
			j.addWindowRow(sums, plane, inputs.from(plane, 0), inputs.lineSize, &dm, &next[2*plane/planes])
			if plane == 1 {
				j.addBias(sums, &dm)
			}
		}
	}
}
