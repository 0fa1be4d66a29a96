package gemm

import (
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/intmath"
)

// A Matrix is a view of row-major data, or of its transpose.
type Matrix struct {
	data          []float32
	rows, columns int
	stride        int // elements from one row of the data to the next
	transposed    bool
}

// Dense returns data as rows of the given length.
func Dense(data []float32, columns int) Matrix {
	return Matrix{data: data, rows: len(data) / columns, columns: columns, stride: columns}
}

// Strided returns a view of data whose rows start stride elements apart.
func Strided(data []float32, rows, columns, stride int) Matrix {
	return Matrix{data: data, rows: rows, columns: columns, stride: stride}
}

// T returns the transpose of m, without copying.
func (m Matrix) T() Matrix { return Matrix{m.data, m.columns, m.rows, m.stride, !m.transposed} }

// A span is a run of rows or columns.
type span struct{ first, count int }

// upTo returns the span from 0 to n.
func upTo(n int) span { return span{0, n} }

func (s span) end() int { return s.first + s.count }

// part returns part i of s, cut into the given size.
func (s span) part(i, size int) span { return span{s.first + i*size, min(size, s.count-i*size)} }

// evenSize cuts n into as many parts as a size of limit would, but evenly. It returns their
// size, rounded up to a multiple of unit.
func evenSize(n, limit, unit int) int {
	return intmath.RoundUp(intmath.CeilDiv(n, intmath.CeilDiv(n, limit)), unit)
}

func (m Matrix) slice(rows, columns span) Matrix {
	m.rows, m.columns = rows.count, columns.count
	if m.transposed {
		rows, columns = columns, rows
	}
	m.data = m.data[rows.first*m.stride+columns.first:]
	return m
}

// row returns a row of a matrix that is not transposed.
func (m *Matrix) row(i int) []float32 { return m.data[i*m.stride:][:m.columns] }

// block returns a matrix that is not transposed as the engine's epilogues take it.
func (m *Matrix) block() engine.Block {
	return engine.Block{Data: m.data, Rows: m.rows, Columns: m.columns, Stride: m.stride}
}

// copyTo writes m to dst, row-major, and returns that copy.
func (m Matrix) copyTo(dst []float32, stride int) Matrix {
	if m.transposed {
		engine.Transpose(dst, m.data, m.columns, m.rows, stride, m.stride)
	} else {
		engine.CopyRows(dst, m.data, m.rows, m.columns, stride, m.stride)
	}
	return Matrix{data: dst, rows: m.rows, columns: m.columns, stride: stride}
}
