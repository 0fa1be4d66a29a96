package conv

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// MeanOfPixels sets each row of dst, which has a number for each channel, to the mean of an image of x.
func MeanOfPixels(dst, x []float32, channels, pixels int) {
	parallel.Do(meanJob{dst, x, channels, pixels}, len(dst)/channels, time.Duration(len(x)/16))
}

// A meanJob has a task for each image.
type meanJob struct {
	dst, x           []float32
	channels, pixels int
}

func (j meanJob) Run(image int) {
	size := j.pixels * j.channels
	sumPixels(j.dst[image*j.channels:][:j.channels], j.x[image*size:][:size], 1/float32(j.pixels))
}

// MeanOfPixelsBackward sets dx to the gradient of the input of MeanOfPixels.
func MeanOfPixelsBackward(dx, dy []float32, channels, pixels int) {
	for i := range len(dy) / channels {
		image := dx[i*pixels*channels:][:pixels*channels]
		kernel.Affine(image[:channels], dy[i*channels:], 1/float32(pixels), 0, false)
		for filled := channels; filled < len(image); filled *= 2 {
			copy(image[filled:], image[:filled])
		}
	}
}

// addPixels adds each pixel of x to sum.
func addPixels(sum, x []float32) {
	scratch := memory.Borrow()
	own := memory.Take[float32](scratch, len(sum))
	sumPixels(own, x, 1)
	add(sum, own)
	scratch.Release()
}

// sumPixels sets dst to scale times the sum of the pixels in x. It sums a few rows at a time, and
// then those sums likewise, so the rounding error grows only with the logarithm of the count.
func sumPixels(dst, x []float32, scale float32) {
	const (
		rowsPerSum, mostRows = 16, 64
		leastWidth           = 64      // a row joins pixels up to this, to fill the vectors
		mostPerCall          = 1 << 18 // elements
	)
	scratch, channels := memory.Borrow(), len(dst)
	rowsOf := func(count, width int) []kernel.Tap {
		taps := memory.Take[kernel.Tap](scratch, count)
		for i := range taps {
			taps[i].Offset = i * width * floatSize
		}
		return taps
	}
	for len(x)/channels > mostRows {
		width := min(max(leastWidth/channels, 1), len(x)/channels/rowsPerSum) * channels
		blockSize, rows := rowsPerSum*width, rowsOf(rowsPerSum, width)
		blocks, rest := len(x)/blockSize, x[len(x)-len(x)%blockSize:]
		sums := memory.Take[float32](scratch, blocks*width+len(rest))
		for some := range upTo(blocks).pieces(max(mostPerCall/blockSize, 1)) {
			kernel.PoolSum(sums[some.first*width:], x[some.first*blockSize:], rows, 1, some.count, width, width, blockSize)
		}
		copy(sums[blocks*width:], rest)
		x = sums
	}
	kernel.PoolSum(dst, x, rowsOf(len(x)/channels, channels), scale, 1, channels, 0, 0)
	scratch.Release()
}
