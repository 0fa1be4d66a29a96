package primitive

import (
	"fmt"
	"math"

	"github.com/ogive-go/ogive/internal/gen/exact"
	"github.com/ogive-go/ogive/internal/gen/fit"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// Tables have as many entries as one or two AVX-512 registers have float32 lanes.
const (
	fewPieces  = 16
	manyPieces = 32
)

// hasPieces reports whether t approximates by tables of short polynomials, one for each piece of the range.
func hasPieces(t ir.Target) bool { return t.Result == ir.Float32 && t.Lookup >= manyPieces }

// A piece covers [lo, hi] with a polynomial in a − origin.
type piece struct {
	slot           int // its index in the tables
	lo, hi, origin float64
	vanishes       bool // it must be exactly 0 at its origin
}

// A grid cuts the numbers from 0 up into pieces that are cheap to find.
type grid interface {
	pieces(t ir.Target) []piece
	// locate returns a lane whose low bits are the slot of a's piece, and a − origin.
	locate(t ir.Target, a ir.Expr) (slot, offset ir.Expr)
}

// An evenGrid has a piece around each multiple of width, which is a power of two. At its
// end the curve is taken to be 0.
type evenGrid struct {
	count int
	width float64
}

func (g evenGrid) end() float64 { return float64(g.count-1) * g.width }

func (g evenGrid) pieces(ir.Target) []piece {
	pieces := make([]piece, g.count)
	for i := range pieces {
		centre := float64(i) * g.width
		pieces[i] = piece{i, max(0, centre-g.width/2), min(centre+g.width/2, g.end()), centre, centre == g.end()}
	}
	return pieces
}

func (g evenGrid) locate(t ir.Target, a ir.Expr) (slot, offset ir.Expr) {
	slot = ir.Add(a, rounder(t, g.width))
	if t.Scale {
		return slot, ir.Remainder(a, g.width)
	}
	return slot, ir.Sub(a, ir.Sub(slot, rounder(t, g.width)))
}

// A unitGrid covers [0, 1] with pieces of equal width.
type unitGrid struct{}

func (unitGrid) pieces(ir.Target) []piece {
	const last = manyPieces - 1
	pieces := make([]piece, manyPieces)
	for i := range pieces {
		pieces[i] = piece{slot: i, lo: max(0, float64(i)-0.5) / last, hi: min(last, float64(i)+0.5) / last}
	}
	return pieces
}

func (unitGrid) locate(t ir.Target, a ir.Expr) (slot, offset ir.Expr) {
	return ir.MulAdd(a, manyPieces-1, rounder(t, 1)), a
}

// A growingGrid cuts each binade of a + shift into eight pieces, so they widen as a grows.
type growingGrid struct{ shift float64 }

func (g growingGrid) pieces(t ir.Target) []piece {
	start := func(i int) float64 { return math.Float64frombits(math.Float64bits(g.shift) + uint64(i)<<49) }
	pieces := make([]piece, manyPieces)
	for i := range pieces {
		slot := t.Lane.Encode(start(i)) >> (t.Lane.Fraction() - 3) % manyPieces
		pieces[i] = piece{slot: int(slot), lo: start(i) - g.shift, hi: start(i+1) - g.shift}
	}
	return pieces
}

func (g growingGrid) locate(t ir.Target, a ir.Expr) (slot, offset ir.Expr) {
	return ir.ShiftRight(ir.Add(a, g.shift), t.Lane.Fraction()-3), a
}

// tabulate fits a polynomial to curve on each piece of g, and returns the code that looks one up
// and evaluates it. The curve's fixed coefficients apply to the first piece only.
func tabulate(t ir.Target, name string, curve fit.Curve, g grid) func(a ir.Expr) ir.Expr {
	pieces := g.pieces(t)
	curves := make([]fit.Curve, len(pieces))
	for i, p := range pieces {
		base := exact.Of(0)
		if p.vanishes {
			base, curves[i].Fixed = curve.F(exact.Of(p.origin)), []float64{0}
		}
		curves[i].F = func(x exact.Real) exact.Real { return curve.F(x.Add(exact.Of(p.origin))).Sub(base) }
		curves[i].Lo, curves[i].Hi = p.lo-p.origin, p.hi-p.origin
		curves[i].Tolerance = func(x, y float64) float64 { return curve.Tolerance(x+p.origin, y) }
	}
	curves[0].Fixed = curve.Fixed
	fits := fit.Fit(t.Lane.Fraction()+1, curves...)

	tables := make([]*ir.Table, len(fits[0]))
	for k := range tables {
		tables[k] = &ir.Table{Name: fmt.Sprintf("%s, coefficient %d", name, k), Values: make([]float64, len(pieces))}
		for i, p := range pieces {
			tables[k].Values[p.slot] = fits[i][k]
		}
	}
	return func(a ir.Expr) ir.Expr {
		slot, offset := g.locate(t, a)
		coefficients := make([]ir.Expr, len(tables))
		for k, table := range tables {
			coefficients[k] = ir.Lookup(t, table, slot)
		}
		return ir.Polynomial(offset, coefficients...)
	}
}
