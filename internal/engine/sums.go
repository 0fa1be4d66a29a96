package engine

import (
	"slices"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// ColumnSums sets each of sums to the sum of a column of x, whose rows are as long as sums.
func ColumnSums(sums, x []float32) { sumColumns(sums, &kernel.SumY, x, x) }

// ColumnDots is ColumnSums of the elementwise product x·y.
func ColumnDots(sums, x, y []float32) { sumColumns(sums, &kernel.Dot, x[:len(y)], y) }

func sumColumns(sums []float32, pass *kernel.Pass, x, y []float32) {
	const bandRows = 64 // a few rows stream from memory better than many
	scratch := memory.Borrow()
	stats := &memory.Take[kernel.Stats[float32]](scratch, 1)[0]
	width, sum := len(sums), kernel.PassOf[float32](pass, kernel.Columns)
	clear(sums)
	for top := 0; top < len(y); top += bandRows * width {
		rows := min(bandRows, (len(y)-top)/width)
		for left := 0; left < width; left += kernel.Lines {
			columns := sums[left:min(left+kernel.Lines, width)]
			sum(nil, x[top+left:], y[top+left:], stats, len(columns), rows, width, false)
			Accumulate(columns, stats[kernel.Total][:])
		}
	}
	scratch.Release()
}

// SumOfSquares returns Σx². It is right even where the squares do not fit a float32.
func SumOfSquares(x []float32) (sum float64) {
	scratch := memory.Borrow()
	defer scratch.Release()
	stats, wide := &memory.Take[kernel.Stats[float64]](scratch, 1)[0], memory.Take[float64](scratch, blockSize)
	for block := range slices.Chunk(x, blockSize) {
		kernel.ToFloat64.Form()(wide[:len(block)], block)
		kernel.PassOf[float64](&kernel.Dot, kernel.RowLayout(len(block)))(nil, wide, wide, stats, 1, len(block), len(block), false)
		sum += stats[kernel.Total][0]
	}
	return sum
}
