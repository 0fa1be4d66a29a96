// Package decl is the vocabulary in which kernels are declared. Package formula writes the
// declarations and the targets read them, so neither needs to know the other.
//
// A declaration names each argument where it uses it:
//
//	decl.Kernel{
//		Name: "ScaleRows", Doc: "stores x·rstd·weight", Formats: decl.Float32, Layouts: decl.Rows,
//		Define: func(k *decl.Body) {
//			k.Store("dst", Mul(Mul(k.Input("x"), k.PerLine("rstd")), k.PerColumn("weight")))
//		},
//	}
//
// From that follow the assembly and portable Go for each instruction set, and the function that picks among them:
//
//	func ScaleRows(dst, x, weight, rstd []float32, lines Lines)
package decl

import (
	"slices"

	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Kernel declares a function of package kernel. Without Layouts it is elementwise.
// With them it is a pass, which goes once over the lines (rows or columns) of matrices.
type Kernel struct {
	Name       string
	Doc        string      // continues a sentence that starts with Name
	Formats    []ir.Format // the types that the data may have
	Layouts    []Layout
	Streams    bool // an elementwise kernel takes a flag that sends its outputs past the caches
	VectorOnly bool // it has no portable form
	Define     func(k *Body)
}

// The usual choices of Formats.
var (
	Float32    = []ir.Format{ir.Float32}
	Reals      = []ir.Format{ir.Float32, ir.Float64}
	AllFormats = []ir.Format{ir.Float32, ir.Float64, ir.BFloat16, ir.Float16}
)

// A Layout says how the lines of a pass lie in a row-major matrix. Each adds up terms in an order of its own.
type Layout int

const (
	LongRows  Layout = iota // rows of at least a vector, taken one at a time
	ShortRows               // rows, taken several at a time
	Columns
	// TinyRows have more than half of TinyRow elements, and at most all. They stay in registers, so a pass can use its own reductions.
	// Only instruction sets with masked loads and stores have such passes.
	TinyRows
)

// The usual choices of Layouts.
var (
	Rows           = []Layout{LongRows, ShortRows}
	RowsAndColumns = []Layout{LongRows, ShortRows, Columns}
)

func (l Layout) String() string {
	return [...]string{"LongRows", "ShortRows", "Columns", "TinyRows"}[l]
}

// Body returns what k computes on data of the given format.
func (k Kernel) Body(format ir.Format) *Body {
	body := &Body{Format: format}
	k.Define(body)
	return body
}

// A Function is one form of a kernel, which a target writes out: an Elementwise, a Pass, a Tile, a Window, a Pooling, a Transpose, an Interpreter or a Peak.
type Function interface{ Signature() Signature }

// An Elementwise computes each element of its outputs from the same element of its inputs.
// The length of the first output is the count of elements. An output may be any input.
type Elementwise struct {
	*Body
	Streams bool
}

// Signature lists the body's arguments and then, if k streams, the flag for that.
func (k Elementwise) Signature() Signature {
	if k.Streams {
		return append(k.arguments(), Arg{Name: "stream", Kind: Flag})
	}
	return k.arguments()
}

// A Pass goes once over the lines of matrices that have the same shape and stride. An output may be any input.
type Pass struct {
	*Body
	Layout Layout
}

// Signature lists the body's arguments and then the fields of kernel.Lines.
func (k Pass) Signature() Signature {
	return slices.Concat(k.arguments(), args(Int, 0, "lines", "length", "stride"), args(Flag, 0, "large"))
}
