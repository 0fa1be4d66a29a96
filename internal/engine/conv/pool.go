package conv

import (
	"math"
	"time"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A Pool takes the maximum or the mean of each channel in each window. Padding never
// wins a maximum, and counts as 0 in a mean. No output of its methods may overlap an input.
type Pool struct {
	Shape
	Max bool
}

// Halving returns p as an engine.Halving, or the zero one if it is some other pooling.
func (p Pool) Halving() engine.Halving {
	if p.Max && p.Size == 2 && p.Stride == 2 && p.Padding == 0 && p.Height%2 == 0 && p.Width%2 == 0 {
		return engine.Halving{Width: p.Width, Channels: p.Channels}
	}
	return engine.Halving{}
}

// Forward sets dst to the pooled images of x.
func (p Pool) Forward(dst, x []float32) { poolJob{Pool: p, x: x, y: dst}.start() }

// Backward sets dx to the gradient of x. Where several elements share a maximum, the first gets its gradient.
func (p Pool) Backward(dx, dy, x []float32) { poolJob{Pool: p, x: x, y: dy, dx: dx}.start() }

// A poolJob has a task for each image.
type poolJob struct {
	Pool
	x, y, dx []float32 // with a dx, y is the gradient of the output
}

func (j poolJob) start() {
	parallel.Do(j, len(j.x)/j.imageSize(), time.Duration(len(j.y)/8*j.Size*j.Size))
}

// A tap is one position in the window, for those pixels of an output line in whose window it is not padding.
type tap struct {
	number          float32
	input, buffered int // where the first of those pixels is
	pixels          kernel.Lines
}

// pixels describes a tap's pixels to a kernel. Where a pixel is not whole vectors, it is faster to take them
// as one row, together with those between them. Nothing reads the results for those, and their dy is 0.
func (j *poolJob) pixels(count int) kernel.Lines {
	const mostWaste = 4
	stride := j.Stride * j.Channels
	if j.Channels%narrow != 0 && stride <= mostWaste*intmath.RoundUp(j.Channels, narrow) {
		return kernel.Rows(1, (count-1)*stride+j.Channels, 0, false)
	}
	return kernel.Rows(count, j.Channels, stride, false)
}

// taps lists the taps of an output line from the last to the first.
func (j *poolJob) taps(list []tap, line, outWidth int) []tap {
	top := line*j.Stride - j.Padding
	rows := span{top, j.Size}.within(j.Height)
	for row := rows.end() - 1; row >= rows.first; row-- {
		for offset := j.Size - j.Padding - 1; offset >= -j.Padding; offset-- {
			first, end := 0, outWidth
			for first*j.Stride+offset < 0 {
				first++
			}
			for end > first && (end-1)*j.Stride+offset >= j.Width {
				end--
			}
			if first < end {
				list = append(list, tap{
					float32(len(list)), (row*j.Width + first*j.Stride + offset) * j.Channels, first * j.Stride * j.Channels,
					j.pixels(end - first),
				})
			}
		}
	}
	return list
}

func (j poolJob) Run(image int) {
	scratch, size := memory.Borrow(), j.imageSize()
	switch halving, x := j.Halving(), j.x[image*size:][:size]; {
	case halving.Width == 0:
		j.byTaps(scratch, image)
	case j.dx == nil:
		halving.Forward(j.y[image*size/4:], x, memory.Take[float32](scratch, j.Width*j.Channels))
	default:
		dx := j.dx[image*size:][:size]
		copy(dx, x)
		halving.Backward(dx, j.y[image*size/4:], memory.Take[float32](scratch, j.Width*j.Channels))
	}
	scratch.Release()
}

// byTaps works on a line of output at a time, one tap of the window after another.
// Its buffers have the pixels of that line as far apart as the windows are in the input.
func (j *poolJob) byTaps(scratch *memory.Scratch, image int) {
	height, width, stride := j.OutHeight(), j.OutWidth(), j.Stride*j.Channels
	buffer := func() []float32 { return memory.Take[float32](scratch, (width-1)*stride+j.Channels) }
	pooled, winner, spread, start := buffer(), buffer(), buffer(), buffer()
	clear(spread)
	if clear(start); j.Max {
		start[0] = float32(math.Inf(-1))
		start = memory.Repeat(scratch, start[:1], len(start))
	}
	list, share := memory.Take[tap](scratch, j.Size*j.Size), 1/float32(j.Size*j.Size)
	x, cleared := j.x[image*j.imageSize():], 0

	for line := range height {
		taps, y := j.taps(list[:0], line, width), j.y[(image*height+line)*width*j.Channels:]
		copy(pooled, start)
		for _, t := range taps {
			if j.Max {
				kernel.PoolMax(pooled[t.buffered:], winner[t.buffered:], x[t.input:], t.number, t.pixels)
			} else if j.dx == nil {
				kernel.PoolAdd(pooled[t.buffered:], x[t.input:], share, t.pixels)
			}
		}
		if j.dx == nil {
			engine.CopyRows(y, pooled, width, j.Channels, j.Channels, stride)
			continue
		}

		// Each row of dx is cleared just before the first window reaches it.
		dx, reached := j.dx[image*j.imageSize():], min(line*j.Stride-j.Padding+j.Size, j.Height)
		if line == height-1 {
			reached = j.Height
		}
		clear(dx[cleared : reached*j.Width*j.Channels])
		cleared = reached * j.Width * j.Channels
		engine.CopyRows(spread, y, width, j.Channels, stride, j.Channels)
		for _, t := range taps {
			if j.Max {
				kernel.PoolMaxBackward(dx[t.input:], winner[t.buffered:], spread[t.buffered:], t.number, t.pixels)
			} else {
				kernel.PoolAdd(dx[t.input:], spread[t.buffered:], share, t.pixels)
			}
		}
	}
}

// MeanOfPixels sets each row of dst, which has a number for each channel, to the mean of an image of x.
func MeanOfPixels(dst, x []float32, channels, pixels int) {
	parallel.Do(meanJob{dst, x, channels, pixels}, len(dst)/channels, time.Duration(len(x)/8))
}

type meanJob struct {
	dst, x           []float32
	channels, pixels int
}

func (j meanJob) Run(image int) {
	mean := j.dst[image*j.channels:][:j.channels]
	kernel.Sum(j.x[image*j.pixels*j.channels:], mean, kernel.ColumnLines(j.channels, j.pixels, j.channels, false))
	kernel.Affine(mean, mean, 1/float32(j.pixels), 0, false)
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
