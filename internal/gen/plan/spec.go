// Package plan describes the kernels to generate, for every back end alike. Each
// kind matches a function type of package kernel.
package plan

import (
	"github.com/ogive-go/ogive/internal/gen/formula"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// A Kernel is one function to generate.
type Kernel interface {
	// Signature returns the kernel's Go parameter list.
	Signature() string
	// GoType returns the name of that function type.
	GoType() string
}

// A Map stores Value of x, or y times it, for each element.
type Map struct {
	Format ir.Format
	Value  ir.Expr
	TimesY bool
}

func (k Map) GoType() string { return "MapFunc" + typeArguments(k.Format) }

func (k Map) Signature() string {
	return "dst, x, y []" + k.Format.GoType() + ", p, q " + k.Format.Lane().GoType()
}

func typeArguments(stored ir.Format) string {
	return "[" + stored.GoType() + ", " + stored.Lane().GoType() + "]"
}

// A Conversion changes the format of each element.
type Conversion struct{ formula.Conversion }

func (k Conversion) GoType() string {
	return "ConversionFunc[" + k.To.GoType() + ", " + k.From.GoType() + "]"
}

func (k Conversion) Signature() string {
	return "dst []" + k.To.GoType() + ", x []" + k.From.GoType()
}

// A Lines makes a pass over the rows, or the columns, of row-major matrices.
type Lines struct {
	formula.Pass
	Format ir.Format
	Layout Layout
}

// A Layout says how lines lie in memory, as package kernel numbers them.
type Layout int

const (
	LongRows Layout = iota
	ShortRows
	Columns
)

// LayoutNames names each Layout.
var LayoutNames = [...]string{"LongRows", "ShortRows", "Columns"}

// LinesPerCall is the most lines in one call: the length of each array of statistics.
const LinesPerCall = 256

func (k Lines) GoType() string { return "PassFunc" + typeArguments(k.Format) }

func (k Lines) Signature() string {
	return "dst, x, y []" + k.Format.GoType() + ", stats *Stats[" + k.Format.Lane().GoType() + "], lines, length, stride int, large bool"
}

// Roots lists the terms of the reductions, then the output if there is one.
func (k Lines) Roots() []ir.Expr {
	var roots []ir.Expr
	for _, r := range k.Reductions {
		roots = append(roots, r.Term)
	}
	if k.Output.Exists() {
		roots = append(roots, k.Output)
	}
	return roots
}

// StreamLength is how much longer than dst an x makes an elementwise kernel stream, as in package kernel.
const StreamLength = 1 << 14

// InputNames names the slices that ir.Input numbers.
var InputNames = [...]string{"x", "y"}

// ParamNames names the arguments of a Map that ir.Param numbers.
var ParamNames = [...]string{"p", "q"}
