package vector

import (
	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/ir"
)

// transpose writes a kernel that transposes square blocks, with as many rows as a vector has lanes.
func transpose(isa *ISA, pool *Pool, name string, k decl.Transpose) string {
	return Assemble(isa, pool, name, ir.Float32, k.Signature(), 1, func(f *Function, _ int) {
		dstBand, xBand, rows := f.Word("dst_base"), f.Word("x_base"), f.Word("rows")
		dstStride, xStride, dst, x, row, columns := f.NewReg(), f.NewReg(), f.NewReg(), f.NewReg(), f.NewReg(), f.NewReg()
		f.loadStride(dstStride, "dstStride", ir.Float32)
		f.loadStride(xStride, "xStride", ir.Float32)
		square := f.variables(f.Lanes)

		f.Loop("One band of rows at a time, as many as a vector has lanes.", rows, f.Lanes, f.Lanes, func() {
			f.Move(dst, dstBand)
			f.Move(x, xBand)
			f.LoadArgument(columns, f.Argument("columns"))
			f.Loop("One square of the band at a time.", columns, f.Lanes, f.Lanes, func() {
				f.Move(row, x)
				for _, v := range square {
					f.Block(nil, Assign(v, Load(Access{Base: row}, ir.Expr{})))
					f.Add(row, xStride)
				}
				f.transposeSquare(square)
				for _, v := range square {
					f.Block(nil, Store(Access{Base: dst}, v, ir.Expr{}))
					f.Add(dst, dstStride)
				}
				f.AddConstant(x, isa.Bytes)
			})
			f.AddConstant(dstBand, isa.Bytes)
			f.Move(row, xStride)
			f.ShiftLeft(row, log2(f.Lanes))
			f.Add(xBand, row)
		})
	})
}

// transposeSquare transposes within each block of 4 by 4 lanes, and then the blocks.
func (f *Function) transposeSquare(square []ir.Expr) {
	const side = 4
	for i := 0; i < len(square); i += side {
		f.unzip(square[i:i+side], floatSize)
	}
	for j := range side {
		var blocks []ir.Expr
		for i := j; i < len(square); i += side {
			blocks = append(blocks, square[i])
		}
		f.unzip(blocks, side*floatSize)
	}
}

// unzip transposes the matrix of items that some variables hold. Each round separates even items
// from odd ones, which moves one bit of an item's column number into its row number.
func (f *Function) unzip(variables []ir.Expr, itemSize int) {
	values := variables
	for range log2(len(variables)) {
		var next []ir.Expr
		for _, op := range []ir.Op{OpEvens, OpOdds} {
			for i := 0; i < len(values); i += 2 {
				next = append(next, ir.Make(ir.Node{Op: op, N: itemSize, Args: [3]ir.Expr{values[i], values[i+1]}}))
			}
		}
		values = next
	}
	var strands []Strand
	var statements []ir.Expr
	for i, v := range variables {
		strands = append(strands, Strand{values[i]})
		statements = append(statements, Assign(v, values[i]))
	}
	f.Block(strands, statements...)
}
