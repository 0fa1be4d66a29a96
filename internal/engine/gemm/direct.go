package gemm

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/kernel"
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
// order of K, whatever M and N are. N must be a multiple of kernel.NarrowColumns.
type Direct struct {
	M, K, N    int
	Transposed bool // the left factor is stored as K rows of M
	Streams    bool // the right factor is in main memory, with its rows side by side
}

// directTiles lists the microkernels from the widest, for a plain left factor and for a transposed one.
var directTiles = [...]struct {
	width             int
	plain, transposed *kernel.Tile[float32]
}{
	{kernel.TileColumns, &kernel.Float32Tile, &kernel.TransposedFloat32Tile},
	{2 * kernel.NarrowColumns, &kernel.MediumTile, &kernel.TransposedMediumTile},
	{kernel.NarrowColumns, &kernel.NarrowTile, &kernel.TransposedNarrowTile},
}

// Store sets dst to a·b.
func (d *Direct) Store(dst, a, b View) { d.multiply(dst, a, b, false) }

// AddTo adds a·b to dst.
func (d *Direct) AddTo(dst, a, b View) { d.multiply(dst, a, b, true) }

func (d *Direct) multiply(dst, a, b View, accumulate bool) {
	// The rows are shared out evenly, so the tiles differ in height by one at most.
	tiles := pieces(d.M, kernel.TileRows)
	height, taller := int(uint32(d.M)/uint32(tiles)), int(uint32(d.M)%uint32(tiles))
	for column, kind := 0, 0; column < d.N; column += directTiles[kind].width {
		for directTiles[kind].width > d.N-column {
			kind++
		}
		width, microkernels, aRowStride := directTiles[kind].width, directTiles[kind].plain, a.Stride
		if d.Transposed {
			microkernels, aRowStride = directTiles[kind].transposed, 1
		}
		weights := b.Data[column:]
		next, step := uintptr(unsafe.Pointer(&weights[0])), uintptr(0)
		if d.Streams {
			next, step = next+streamDistance, cacheLine
		}
		for tile, row := 0, 0; tile < tiles; tile++ {
			rows := height
			if tile < taller {
				rows++
			}
			out, addend := dst.From(row, column), View{Data: zeroBias[:]}
			if accumulate {
				addend = out
			}
			microkernels.For(rows)(out.Data, addend.Data, a.Data[row*aRowStride:], weights, width, d.K, out.Stride, addend.Stride, a.Stride, b.Stride, next, step)
			row, step = row+rows, 0
		}
	}
}

// streamDistance is how many bytes ahead a Direct prefetches a right factor that streams.
const streamDistance = 4096
