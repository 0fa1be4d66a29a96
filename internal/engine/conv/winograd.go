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

// suitsWinograd reports whether the transforms pay, even for one image. It decides the bits, so the batch must have no say.
func (p *product) suitsWinograd() bool {
	const leastChannels, leastLines, leastProducts = 10, 3, 3000 // products of one tap in a line
	v, h := &p.vertical, &p.horizontal
	return v.size == 3 && h.size == 3 && v.stride == 1 && v.out >= leastLines &&
		min(p.channels, p.outChannels) >= leastChannels && int64(h.out)*int64(p.channels)*int64(p.outChannels) >= leastProducts
}

// planeWeights returns a panel's weights for each plane, for some terms of a row of the window. The outer two planes
// are rows of the packed weights. For large weights the middle four are made here, in buffer, so that they never come from memory.
func (j *productJob) planeWeights(columns span, width int, terms span, buffer []float32) (weights [planes][]float32) {
	rowSize, size := len(j.terms)*width, terms.count*width
	g := j.panelWeights(columns)[terms.first*width:]
	stride := size
	if j.middlePlanes != nil {
		buffer, stride = j.middlePlanes[4*columns.first*len(j.terms)+terms.first*width:], rowSize
	}
	weights = [planes][]float32{g, buffer[:size], buffer[stride:], buffer[2*stride:], buffer[3*stride:], g[2*rowSize:]}
	if j.middlePlanes == nil {
		kernel.WinogradWeights(weights[1], weights[2], weights[3], weights[4], g, g[rowSize:], g[2*rowSize:])
	}
	return weights
}

// strips returns the count of strips in b.
func (b band) strips() int { return b.images.count * intmath.CeilDiv(b.lines.count, stripLines) }

// strip returns a strip of b. The first strips of all the images come first, so those with fewer than four lines come last.
func (b band) strip(i int) (image int, lines span) {
	return b.images.first + i%b.images.count, b.lines.part(i/b.images.count, stripLines)
}

// inPlane returns how many of some strips need a plane. Only a strip's fourth line takes the last one.
func (b band) inPlane(plane int, strips span) int {
	if plane == planes-1 {
		return strips.within(b.images.count * (b.lines.count / stripLines)).count
	}
	return strips.count
}

// A stripBuffer holds the six planes of some strips. In a plane their lines follow each other.
type stripBuffer struct {
	data                []float32
	lineSize, planeSize int
}

// newStripBuffer leaves room for a vector to spill past each plane.
func newStripBuffer(scratch *memory.Scratch, strips, lineSize int) stripBuffer {
	planeSize := intmath.RoundUp(strips*lineSize, kernel.Square) + kernel.Square
	return stripBuffer{memory.Take[float32](scratch, planes*planeSize), lineSize, planeSize}
}

// from returns the buffer from the start of a plane on.
func (b *stripBuffer) from(plane int) []float32 { return b.data[plane*b.planeSize:] }

// lines returns some elements of each of a strip's lines.
func (b *stripBuffer) lines(strip int, part span) (lines [planes][]float32) {
	for plane := range lines {
		lines[plane] = b.from(plane)[strip*b.lineSize+part.first:][:part.count]
	}
	return lines
}

// stripTables is tables for a plane of the input buffer.
func (s *source) stripTables(scratch *memory.Scratch, strips int) (windows, terms []int) {
	width := s.horizontal.out
	return offsets(scratch, dimension{strips, (width + 2) * s.channels}, dimension{width, s.channels}),
		s.termTable(scratch, dimension{count: 1})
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
	for plane := range planes {
		lines, filled := b.from(plane)[:strips*b.lineSize], 0
		for start := inside.first; start < len(lines); start += b.lineSize {
			clear(lines[filled:start])
			filled = start + inside.count
		}
		clear(lines[filled:])
	}
	return b
}

// transformInput fills a buffer with some strips of a band. zeros is a line of them.
func (s *source) transformInput(buffer *stripBuffer, b band, strips span, zeros []float32) {
	inside, part := s.insideLine()
	for i := range strips.count {
		image, lines := b.strip(strips.first + i)
		var x [planes][]float32
		for k := range x {
			x[k] = zeros
			if row := s.vertical.origin + lines.first + k; 0 <= row && row < s.vertical.in {
				x[k] = s.data[(image*s.vertical.in+row)*s.lineSize()+inside.first*s.channels:]
			}
		}
		v := buffer.lines(i, part)
		kernel.WinogradInput(v[1], v[2], v[3], v[4], x[1], x[2], x[3], x[4])
		kernel.CombineThree(v[0], x[0], x[2], x[4], 1, -1.25, 0.25)
		kernel.CombineThree(v[5], x[1], x[3], x[5], 4, -5, 1)
	}
}

// stepStrips returns the most strips in a step, which share a pass over the weights.
func (j *productJob) stepStrips() int {
	const rows = 128
	return min(intmath.CeilDiv(rows, j.horizontal.out), j.bands.images*intmath.CeilDiv(j.bands.lines, stripLines))
}

// productsPerPixel returns the distance between the pixels in a plane of products, which has a set of panels.
func (j *productJob) productsPerPixel() int {
	if j.panelSets == 1 {
		return j.outChannels
	}
	return intmath.CeilDiv(j.panels.count, j.panelSets) * j.panels.widest
}

// prepareStrips makes what all the tasks share.
func (j *productJob) prepareStrips(scratch *memory.Scratch) {
	j.aRows, j.terms = j.stripTables(scratch, j.stepStrips())
	j.dstRows = offsets(scratch, dimension{len(j.aRows), j.productsPerPixel()})
	if !j.hasLargeWeights() {
		all := memory.Take[float32](scratch, len(j.weights)/3*4)
		for panel := range j.panels.count {
			columns, width := j.panels.at(panel)
			j.planeWeights(columns, width, upTo(len(j.terms)), all[4*columns.first*len(j.terms):])
		}
		j.middlePlanes = all
	}
}

// A stripTask computes some panels of a band, a step of some strips at a time.
type stripTask struct {
	productJob
	band             band
	channels         span // of the panels
	inputs, products stripBuffer
	sums             stripBuffer   // see keepTerms
	buffer, zeros    []float32     // the buffer is for planeWeights
	next             [3]prefetcher // each for two planes
}

// byStrips computes some panels of a band. The lines of dst must be contiguous.
func (j *productJob) byStrips(scratch *memory.Scratch, set span, b band) {
	width, together := j.horizontal.out, j.stepStrips()
	t := stripTask{
		productJob: *j, band: b, channels: j.panels.columnsOf(set),
		inputs: j.newInputBuffer(scratch, together), products: newStripBuffer(scratch, together, width*j.productsPerPixel()),
		zeros: zeroed(scratch, max(j.lineSize(), j.panels.widest)),
		sums:  newStripBuffer(scratch, len(j.sumRows), j.panels.widest), buffer: memory.Take[float32](scratch, 4*chunkTerms*j.panels.widest),
	}
	tiles := 2 * j.tilesIn(b.strips()*width, len(j.terms), set)
	t.next[0], t.next[1] = prefetcherOf(j.following(b), tiles), prefetcherOf(b.extent(j.vertical.out, j.lineLength).after(j.dst), tiles)

	for step := range upTo(b.strips()).pieces(together) {
		j.transformInput(&t.inputs, b, step, t.zeros)
		for block := range upTo(step.count * width).pieces(blockRows) {
			for k := range set.count {
				t.multiplyPlanes(j.panels.inOrder(set, k), step, block)
			}
		}
		for i := range step.count {
			image, lines := b.strip(step.first + i)
			j.transformOutput(j.dst[image*j.imageStride+lines.first*j.lineStride:], t.products.lines(i, upTo(t.products.lineSize)), lines.count, t.channels)
		}
	}
}

// multiplyPlanes computes one panel of the products, for a block of a step's rows.
func (t *stripTask) multiplyPlanes(panel int, step, block span) {
	columns, width := t.panels.at(panel)
	for terms := range chunks(len(t.terms)) {
		weights := t.planeWeights(columns, width, terms, t.buffer)
		if t.hasLargeWeights() {
			t.prefetchWeights(columns, width, terms, block)
		}
		for plane := range planes {
			rows := block.within(t.band.inPlane(plane, step) * t.horizontal.out)
			if rows.count == 0 {
				continue
			}
			p := panelProduct{
				dst: t.products.from(plane)[columns.first-t.channels.first:], addend: t.zeros, a: t.inputs.from(plane), b: weights[plane],
				dstRows: t.dstRows[rows.first:], aRows: t.aRows[rows.first:rows.end()], terms: t.terms, width: width, pairs: t.pairs,
			}
			if plane == 1 { // the one that every line of output takes once
				p.addend = t.bias[columns.first:]
			}
			t.keepTerms(&p, terms, t.sums.from(plane))
			p.run(&t.next[plane/2])
		}
	}
}

// prefetchWeights aims the prefetchers at the three rows of the weights that follow some terms.
func (t *stripTask) prefetchWeights(columns span, width int, terms, block span) {
	rowSize, tiles := len(t.terms)*width, 2*intmath.CeilDiv(block.count, t.panels.rowsInWidestTile)
	current := terms.times(width)
	if terms.end() == len(t.terms) {
		current.first += 2 * rowSize // which the next panel follows
	}
	for row := range t.next {
		t.next[row] = prefetcherOf(span{current.first + row*rowSize, current.count}.after(t.panelWeights(columns)), tiles)
	}
}

// transformOutput stores some channels of a strip's lines, given its products, which it may overwrite.
func (j *productJob) transformOutput(dst []float32, m [planes][]float32, lines int, channels span) {
	y := m // a line that cannot go straight to dst replaces a product
	for i := 0; i < lines && j.panelSets == 1; i++ {
		y[i] = dst[i*j.lineStride:][:j.lineLength]
	}
	kernel.WinogradOutput(y[0], y[1], y[2], y[3], m[0], m[1], m[2], m[3], m[4], m[5])
	for i := 0; i < lines && j.panelSets > 1; i++ {
		engine.CopyRows(dst[i*j.lineStride+channels.first:], y[i], j.horizontal.out, channels.count, j.outChannels, j.productsPerPixel())
	}
}

// addStrips is addBand with sums for each plane in place of each row of the window.
func (j *gradientJob) addStrips(sums []float32, set span, b band) {
	scratch, strips, width := memory.Borrow(), upTo(b.strips()), j.horizontal.out
	inputs, dproducts := j.newInputBuffer(scratch, strips.count), newStripBuffer(scratch, strips.count, width*j.panels.widest)
	zeros := zeroed(scratch, max(j.lineSize(), dproducts.lineSize))
	j.transformInput(&inputs, b, strips, zeros)

	// Half of the products prefetch the next band's input, and half its dy.
	tiles := j.tilesIn(len(j.elements), strips.count*width, set) * planes / 2
	next := [2]prefetcher{prefetcherOf(j.following(b), tiles), prefetcherOf(b.extent(j.vertical.out, j.lineLength).after(j.dy), tiles)}

	for i := range set.count {
		columns, panelWidth := j.panels.at(set.first + i)
		dproducts.lineSize = width * panelWidth
		j.transformGradient(&dproducts, b, columns, zeros)
		for plane := range planes {
			planeSums := sums[i*j.sumsPerPanel()+plane*len(j.elements)*j.panels.widest:]
			for some := range upTo(b.inPlane(plane, strips) * width).pieces(chunkTerms) {
				j.addTerms(planeSums, inputs.from(plane), dproducts.from(plane)[some.first*panelWidth:], some, panelWidth, &next[2*plane/planes])
			}
		}
	}
	scratch.Release()
}

// transformGradient fills a buffer with the gradient of a band's products, for one panel.
func (j *gradientJob) transformGradient(buffer *stripBuffer, b band, columns span, zeros []float32) {
	width := j.horizontal.out
	panelWidth := buffer.lineSize / width
	for strip := range b.strips() {
		image, lines := b.strip(strip)
		dm, g := buffer.lines(strip, upTo(buffer.lineSize)), [stripLines][]float32{zeros, zeros, zeros, zeros}
		for i, place := range [][]float32{dm[0], dm[1], dm[2], dm[5]}[:lines.count] {
			line := j.dy[(image*j.vertical.out+lines.first+i)*j.lineLength+columns.first:]
			switch isPlane := i == 0 || i == stripLines-1; { // the first and the last line are planes as they are
			case panelWidth != j.outChannels:
				if columns.count < panelWidth {
					clear(place)
				}
				engine.CopyRows(place, line, width, columns.count, panelWidth, j.outChannels)
				line = place
			case isPlane:
				copy(place, line)
			}
			g[i] = line
		}
		kernel.WinogradOutputBackward(dm[1], dm[2], dm[3], dm[4], g[0], g[1], g[2], g[3])
	}
}

// foldPlanes turns some of a panel's sums for the six planes into those for the three rows of the window.
func foldPlanes(sums []float32, stride, size int) {
	plane := func(i int) []float32 { return sums[i*stride:][:size] }
	kernel.WinogradWeightsBackward(plane(0), plane(1), plane(5), plane(2), plane(3), plane(4))
	copy(plane(2), plane(5))
}
