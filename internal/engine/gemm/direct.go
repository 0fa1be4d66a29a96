package gemm

import (
	"math/bits"
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A View is a row-major matrix whose size is known from elsewhere.
type View struct {
	Data   []float32
	Stride int
}

// From returns the view that starts at the given element of v.
func (v View) From(row, column int) View { return View{v.Data[row*v.Stride+column:], v.Stride} }

// A Direct is a small product of an M×K matrix and a K×N one, for callers that cut up their own
// work. It runs on the caller's thread, packs nothing, and checks nothing. Each sum runs in the
// order of K, whatever M and N are.
type Direct struct {
	M, K, N    int
	Transposed bool // the left factor is stored as K rows of M
	Accumulate bool // the product is added to the result
	Streams    bool // the right factor is in main memory, with its rows side by side
}

// streamDistance is how many bytes ahead a Direct prefetches a right factor that streams.
const streamDistance = 4096

// directTiles lists the microkernels from the widest, for a plain left factor and for a transposed one.
var directTiles = [...]struct {
	width             int
	plain, transposed *kernel.Tile[float32]
}{
	{kernel.TileColumns, &kernel.Float32Tile, &kernel.TransposedFloat32Tile},
	{mediumColumns, &kernel.MediumTile, &kernel.TransposedMediumTile},
	{kernel.NarrowColumns, &kernel.NarrowTile, &kernel.TransposedNarrowTile},
}

// Multiply sets dst to a·b, or adds that to it. Where b.Data allows, it reads each row of b up
// to a multiple of kernel.TileColumns, and discards what it gets from there.
func (d *Direct) Multiply(dst, a, b View) {
	column, edge := 0, d.edgeColumns()
	for i := range directTiles {
		kind := &directTiles[i]
		for ; column+kind.width <= d.N-edge; column += kind.width {
			if d.Transposed {
				d.multiplyStrip(kind.transposed, kind.width, dst.From(0, column), a, 1, b.From(0, column))
			} else {
				d.multiplyStrip(kind.plain, kind.width, dst.From(0, column), a, a.Stride, b.From(0, column))
			}
		}
	}
	if column < d.N {
		d.multiplyEdge(dst.From(0, column), a, b.From(0, column), d.N-column)
	}
}

// edgeColumns returns how many of the last columns are best computed by one microkernel that is wider than they are.
func (d *Direct) edgeColumns() int {
	const narrow, medium, fewRows = kernel.NarrowColumns, 2 * kernel.NarrowColumns, 2
	switch rest := d.N % kernel.TileColumns; {
	case rest > medium+narrow, rest > medium && d.M <= fewRows: // a low tile waits for its sums, and takes as long at any width
		return rest
	case rest%narrow != 0:
		return rest % medium
	}
	return 0
}

// multiplyStrip computes as many columns as the microkernels are wide.
func (d *Direct) multiplyStrip(microkernels *kernel.Tile[float32], width int, dst, a View, aRowStride int, b View) {
	next, step := uintptr(unsafe.Pointer(&b.Data[0])), uintptr(0)
	if d.Streams {
		next, step = next+streamDistance, uintptr(cacheLine*min(b.Stride, width)/width) // it prefetches once for each line of its width
	}
	for row := 0; row < d.M; step = 0 {
		rows := tileHeight(d.M - row)
		out, addend := dst.From(row, 0), View{Data: zeroBias[:]}
		if d.Accumulate {
			addend = out
		}
		microkernels.For(rows)(out.Data, addend.Data, a.Data[row*aRowStride:], b.Data, width, d.K, out.Stride, addend.Stride, a.Stride, b.Stride, next, step)
		row += rows
	}
}

// tileHeight returns how many of the rows that are left go to the next tile. The last two share theirs, since a low tile is slow.
func tileHeight(left int) int {
	if kernel.TileRows < left && left < 2*kernel.TileRows {
		return (left + 1) / 2
	}
	return min(left, kernel.TileRows)
}

// multiplyEdge computes fewer columns than a microkernel does, through a padded result.
func (d *Direct) multiplyEdge(dst, a, b View, columns int) {
	width := max(1<<bits.Len(uint(columns-1)), kernel.NarrowColumns)
	scratch, padded := memory.Borrow(), *d
	padded.N = width
	if len(b.Data) < (d.K-1)*b.Stride+width {
		b = View{Strided(b.Data, d.K, columns, b.Stride).copyTo(zeros(scratch, d.K*width), width).data, width}
	}
	out := View{memory.Take[float32](scratch, d.M*width), width}
	if d.Accumulate {
		clear(out.Data)
		Strided(dst.Data, d.M, columns, dst.Stride).copyTo(out.Data, width)
	}
	padded.Multiply(out, a, b)
	Strided(out.Data, d.M, columns, width).copyTo(dst.Data, dst.Stride)
	scratch.Release()
}

func zeros(scratch *memory.Scratch, n int) []float32 {
	s := memory.Take[float32](scratch, n)
	clear(s)
	return s
}
