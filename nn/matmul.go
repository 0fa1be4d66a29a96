package nn

import (
	"fmt"
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// A Matrix is a view of float32 data, for [MatMul]. It copies nothing.
type Matrix struct {
	data                  []float32
	rows, columns, stride int // as the data lie, before any transposition
	transposed            bool
}

// MatrixOf returns data as row-major rows of the given length.
func MatrixOf(data []float32, columns int) Matrix {
	if columns < 1 || len(data)%columns != 0 {
		panic(fmt.Sprintf("ogive: %d elements are not whole rows of %d", len(data), columns))
	}
	return Matrix{data: data, rows: len(data) / columns, columns: columns, stride: columns}
}

// StridedMatrix returns the matrix whose row i is data[i*stride:][:columns]. stride must be at least columns.
func StridedMatrix(data []float32, rows, columns, stride int) Matrix {
	switch {
	case rows < 0 || columns < 0 || stride < columns:
		panic(fmt.Sprintf("ogive: a matrix cannot have %d rows of %d, with a stride of %d", rows, columns, stride))
	case rows == 0 || columns == 0:
		return Matrix{rows: rows, columns: columns, stride: stride}
	case columns > len(data) || rows-1 > (len(data)-columns)/stride:
		panic(fmt.Sprintf("ogive: %d elements do not hold %d rows of %d, with a stride of %d", len(data), rows, columns, stride))
	}
	return Matrix{data: data[:(rows-1)*stride+columns], rows: rows, columns: columns, stride: stride}
}

// Dims returns the numbers of rows and of columns.
func (m Matrix) Dims() (rows, columns int) {
	if m.transposed {
		return m.columns, m.rows
	}
	return m.rows, m.columns
}

// T returns the transpose of m.
func (m Matrix) T() Matrix {
	m.transposed = !m.transposed
	return m
}

// Slice returns rows top to bottom−1 of columns left to right−1.
func (m Matrix) Slice(top, bottom, left, right int) Matrix {
	if rows, columns := m.Dims(); top < 0 || top > bottom || bottom > rows || left < 0 || left > right || right > columns {
		panic(fmt.Sprintf("ogive: [%d:%d, %d:%d] is not part of a %d×%d matrix", top, bottom, left, right, rows, columns))
	}
	if m.transposed {
		return m.T().Slice(left, right, top, bottom).T()
	}
	return StridedMatrix(m.data[min(top*m.stride+left, len(m.data)):], bottom-top, right-left, m.stride)
}

// MatMul sets dst to the matrix product a·b. dst must share no element with a or b, but may be
// other columns of the same matrix. Large products use threads, which do not change the bits.
func MatMul(dst, a, b Matrix) { matMul(dst, a, b, false) }

// AddMatMul is [MatMul], but adds the product to dst.
func AddMatMul(dst, a, b Matrix) { matMul(dst, a, b, true) }

func matMul(dst, a, b Matrix, accumulate bool) {
	m, k := a.Dims()
	depth, n := b.Dims()
	if rows, columns := dst.Dims(); k != depth || rows != m || columns != n {
		panic(fmt.Sprintf("ogive: cannot multiply %d×%d by %d×%d into %d×%d", m, k, depth, n, rows, columns))
	}
	if dst.overlaps(a) || dst.overlaps(b) {
		panic("ogive: the result of a matrix product overlaps a factor")
	}
	multiply(dst, a, b, accumulate)
}

// multiply is matMul after its checks. It rearranges the products that would spend their time transposing a factor.
func multiply(dst, a, b Matrix, accumulate bool) {
	const fewResults, longSum = 128, 256
	m, k := a.Dims()
	_, n := b.Dims()
	product := gemm.Product{X: a.operand(), Affine: gemm.Affine{Weights: gemm.Live(b.operand())}}
	switch {
	case dst.transposed:
		multiply(dst.T(), b.T(), a.T(), accumulate)
	case len(dst.data) == m*n && (n == 1 && m > 1 && a.transposed || m == 1 && n > 1 && b.transposed):
		multiply(MatrixOf(dst.data, m), b.T(), a.T(), accumulate) // a vector lies in memory as its transpose does
	case b.transposed && !a.transposed && n > 1 && m <= fewResults/n && k >= longSum:
		for j := range n { // each column is then a few dot products
			multiply(dst.Slice(0, m, j, j+1), a, b.Slice(0, k, j, j+1), accumulate)
		}
	case accumulate:
		product.AddToMatrix(dst.operand())
	case k > 0:
		product.StoreMatrix(dst.operand())
	case len(dst.data) > 0:
		for i := range dst.rows {
			clear(dst.data[i*dst.stride:][:dst.columns])
		}
	}
}

func (m Matrix) operand() gemm.Matrix {
	stored := gemm.Strided(m.data, m.rows, m.columns, m.stride)
	if m.transposed {
		return stored.T()
	}
	return stored
}

// overlaps reports whether m and other may share an element. It is exact if their strides are equal.
func (m Matrix) overlaps(other Matrix) bool {
	if !memory.ExtentOf(m.data).Overlaps(memory.ExtentOf(other.data)) {
		return false
	}
	if m.stride != other.stride {
		return true
	}
	const floatSize = 4
	distance := int(uintptr(unsafe.Pointer(&other.data[0]))-uintptr(unsafe.Pointer(&m.data[0]))) / floatSize
	left := (distance%m.stride + m.stride) % m.stride // other's first column, counted from m's
	return left < m.columns || left+other.columns > m.stride
}
