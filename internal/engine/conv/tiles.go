package conv

import (
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/isa"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

const floatSize = 4

// microkernels are indexed by the counts of vectors and of rows, each less one.
var microkernels = [...]*[8][isa.Count]func(dst, addend, a, b []float32, dstRows, aRows, terms []int, tiles, addendStride int, next uintptr, nextLines int){
	&kernel.WindowOfOneVector, &kernel.WindowOfTwoVectors, &kernel.WindowOfThreeVectors, &kernel.WindowOfFourVectors,
}

// tileLimits describe the microkernels of an instruction set.
type tileLimits struct {
	hasPairs           bool
	lanes, mostVectors int
	mostRows           [len(microkernels) + 1]int // by the count of vectors
}

var limitsByISA = func() (all [isa.Count]tileLimits) {
	for level := range isa.Level(isa.Count) {
		limits := &all[level]
		limits.lanes = map[string]int{"portable": 8, "avx2": 8, "avx512": 16, "neon": 4}[level.String()]
		limits.hasPairs = kernel.WindowOfPairs[0][level] != nil
		for v, byRows := range microkernels {
			for r := range byRows {
				if byRows[r][level] != nil {
					limits.mostVectors, limits.mostRows[v+1] = v+1, r+1
				}
			}
		}
	}
	return all
}()

func limits() *tileLimits { return &limitsByISA[isa.Current()] }

// panels cut the columns of a product into runs of whole vectors, as even as can be.
type panels struct {
	columns, count   int
	padded, widest   int // the sum of the panels' widths, and the largest of them
	rowsInWidestTile int
}

func panelsOf(columns int) panels {
	l := limits()
	vectors := intmath.CeilDiv(columns, l.lanes)
	count := intmath.CeilDiv(vectors, l.mostVectors)
	most := intmath.CeilDiv(vectors, count)
	return panels{columns, count, vectors * l.lanes, most * l.lanes, l.mostRows[most]}
}

// at returns the columns of panel i, and its width, which is their count rounded up to whole vectors.
func (p *panels) at(i int) (columns span, width int) {
	if p.count == 1 {
		return upTo(p.columns), p.padded
	}
	lanes := limits().lanes
	vectors := upTo(p.padded/lanes).share(i, p.count)
	return span{vectors.first * lanes, vectors.count * lanes}.within(p.columns), vectors.count * lanes
}

// columnsOf returns the columns of some panels.
func (p *panels) columnsOf(set span) span {
	first, _ := p.at(set.first)
	last, _ := p.at(set.end() - 1)
	return span{first.first, last.end() - first.first}
}

// inOrder returns the k-th panel of a set to compute. One that spills into the next row goes first.
func (p *panels) inOrder(set span, k int) int {
	if p.padded > p.columns {
		k = (k + set.count - 1) % set.count
	}
	return set.first + k
}

// A dimension of a table of offsets has some items that lie a stride apart.
type dimension struct{ count, stride int }

// offsets returns the offset in bytes of each item of a grid, whose last dimension changes fastest.
func offsets(scratch *memory.Scratch, grid ...dimension) []int {
	size := 1
	for _, d := range grid {
		size *= d.count
	}
	table, filled := memory.Take[int](scratch, size), 1
	table[0] = 0
	for i := len(grid) - 1; i >= 0; i-- {
		rest, step := table[filled:filled*grid[i].count], grid[i].stride*floatSize
		if filled == 1 {
			for k := range rest {
				rest[k] = (k + 1) * step
			}
		} else {
			for k, earlier := 0, table[:len(rest)]; k < len(rest); k++ {
				rest[k] = earlier[k] + step
			}
		}
		filled += len(rest)
	}
	return table
}

// A panelProduct is one panel of some rows. Its fields are the arguments of decl.Window.
type panelProduct struct {
	dst, addend, a, b     []float32
	dstRows, aRows, terms []int
	addendStride, width   int
	pairs                 bool
}

// run cuts the rows into tiles of nearly one size.
func (p *panelProduct) run(next *prefetcher) {
	l, level := limits(), isa.Current()
	vectors := p.width / l.lanes
	byRows, tiles := microkernels[vectors-1], intmath.CeilDiv(len(p.aRows), l.mostRows[vectors])
	if p.pairs {
		byRows = &kernel.WindowOfPairs
	}
	rows, larger := len(p.aRows)/tiles, len(p.aRows)%tiles
	address, lines := next.take(tiles)
	if larger > 0 {
		byRows[rows][level](p.dst, p.addend, p.a, p.b, p.dstRows, p.aRows, p.terms, larger, p.addendStride, address, lines)
	}
	done := larger * (rows + 1)
	byRows[rows-1][level](p.dst, p.addend[done*p.addendStride:], p.a, p.b, p.dstRows[done:], p.aRows[done:], p.terms,
		tiles-larger, p.addendStride, address+uintptr(larger*lines*cacheLine), lines)
}

const cacheLine = 64

// A prefetcher deals out the cache lines of a slice to the tiles of some products.
type prefetcher struct {
	address       uintptr
	left, perTile int
}

// prefetcherOf spreads s over about this many tiles.
func prefetcherOf(s []float32, tiles int) prefetcher {
	const mostPerTile = 64 // more would stall the kernel
	lines := floatSize * len(s) / cacheLine
	return prefetcher{uintptr(unsafe.Pointer(unsafe.SliceData(s))), lines, min(intmath.CeilDiv(lines, tiles), mostPerTile)}
}

// take returns where the next tiles start to prefetch, and the count of lines for each.
func (p *prefetcher) take(tiles int) (address uintptr, lines int) {
	if p.left <= 0 {
		return 0, 0
	}
	address = p.address
	p.address, p.left = p.address+uintptr(tiles*p.perTile*cacheLine), p.left-tiles*p.perTile
	return address, p.perTile
}
