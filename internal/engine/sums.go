package engine

import (
	"math"
	"slices"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// ColumnSums sets each of sums to the sum of a column of x, whose rows are as long as sums.
func ColumnSums(sums, x []float32) {
	const bandRows = 64 // a few rows stream from memory better than many
	scratch := memory.Borrow()
	width, band := len(sums), memory.Take[float32](scratch, maxTileLines)
	clear(sums)
	for top := 0; top < len(x); top += bandRows * width {
		for left := 0; left < width; left += maxTileLines {
			lines := kernel.ColumnLines(min(maxTileLines, width-left), min(bandRows, (len(x)-top)/width), width, false)
			kernel.Sum(x[top+left:], band, lines)
			Accumulate(sums[left:][:lines.Count], band)
		}
	}
	scratch.Release()
}

// SumOfSquares returns Σx². It is right even where the squares do not fit a float32.
func SumOfSquares(x []float32) (sum float64) {
	// If a block's sum is at least this, the squares that underflowed were too small to matter.
	const leastExact = 1e-25
	scratch := memory.Borrow()
	defer scratch.Release()
	dot, wideDot, wide := memory.Take[float32](scratch, 1), memory.Take[float64](scratch, 1), memory.Take[float64](scratch, 2*blockSize)
	for block := range slices.Chunk(x, len(wide)) {
		row := kernel.Rows(1, len(block), len(block), false)
		if kernel.Dot(block, block, dot, row); leastExact <= dot[0] && dot[0] <= math.MaxFloat32 {
			sum += float64(dot[0])
			continue
		}
		kernel.ToFloat64(wide[:len(block)], block, false)
		kernel.Dot(wide, wide, wideDot, row)
		sum += wideDot[0]
	}
	return sum
}
