package nn

import (
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// These functions check nothing, and an output may be an input.

// multiply sets dst to x·y.
func multiply(dst, x, y []float32) { kernel.MapOf[float32](&kernel.Multiply)(dst, x, y, 0, 0) }

// affine sets dst to p·x + q.
func affine(dst, x []float32, p, q float32) {
	kernel.MapOf[float32](&kernel.Affine)(dst, x, nil, p, q)
}

// combine sets dst to p·x + q·y.
func combine(dst, x, y []float32, p, q float32) {
	kernel.MapOf[float32](&kernel.Combine)(dst, x, y, p, q)
}

// A summer takes compensated sums: of y with kernel.SumY, and of x·y with kernel.Dot.
type summer struct {
	stats *kernel.Stats[float32]
	large bool // the data does not fit the caches
}

func newSummer(buffer *memory.Scratch) summer {
	return summer{stats: &memory.Take[kernel.Stats[float32]](buffer, 1)[0]}
}

// rows runs a pass over at most kernel.Lines rows, and returns the Total of each,
// which lasts until the next sum.
func (s summer) rows(pass *kernel.Pass, dst, x, y []float32, width int) []float32 {
	rows := len(x) / width
	kernel.PassOf[float32](pass, kernel.RowLayout(width))(dst, x, y, s.stats, rows, width, width, s.large)
	return s.stats[kernel.Total][:rows]
}

// columns sets sums to the sum of each column.
func (s summer) columns(sums []float32, pass *kernel.Pass, x, y []float32) {
	const band = 64 // rows: a few stream from memory better than many
	width, run := len(sums), kernel.PassOf[float32](pass, kernel.Columns)
	clear(sums)
	for top := 0; top < len(y); top += band * width {
		rows := min(band, (len(y)-top)/width)
		for left := 0; left < width; left += kernel.Lines {
			part := sums[left:min(left+kernel.Lines, width)]
			run(nil, x[top+left:], y[top+left:], s.stats, len(part), rows, width, s.large)
			combine(part, part, s.stats[kernel.Total][:], 1, 1)
		}
	}
}
