package nn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive/internal/verify/testkit"
	"github.com/ogive-go/ogive/nn"
)

// A paddedMatrix holds small integers, whose products are exact, with NaN between its rows.
type paddedMatrix struct {
	nn.Matrix
	data                    []float32
	rowStride, columnStride int
}

func newPaddedMatrix(rows, columns int, rng *rand.Rand) paddedMatrix {
	if rng.IntN(2) == 0 {
		m := newPaddedMatrix(columns, rows, rng)
		return paddedMatrix{m.T(), m.data, m.columnStride, m.rowStride}
	}
	left := rng.IntN(3)
	stride := left + columns + rng.IntN(3)
	all := slices.Repeat([]float32{float32(math.NaN())}, rows*stride+left)
	m := paddedMatrix{nn.StridedMatrix(all, rows, stride, stride).Slice(0, rows, left, left+columns), all[left:], stride, 1}
	for i := range rows * columns {
		*m.at(i/columns, i%columns) = float32(rng.IntN(9) - 4)
	}
	return m
}

func (m paddedMatrix) at(row, column int) *float32 {
	return &m.data[row*m.rowStride+column*m.columnStride]
}

func TestMatMulOnStridedViews(t *testing.T) {
	testkit.ForEachISA(t, func(t *testing.T) {
		rng := seeded(1)
		sizes := []int{0, 1, 1, 2, 5, 13, 16, 17, 32, 40, 64, 70}
		for trial := range 300 {
			size := [3]int{sizes[rng.IntN(len(sizes))], sizes[rng.IntN(len(sizes))], sizes[rng.IntN(len(sizes))]}
			if trial%5 == 0 {
				size[rng.IntN(3)] = 530
			}
			m, k, n, accumulate := size[0], size[1], size[2], rng.IntN(2) == 0
			dst, a, b := newPaddedMatrix(m, n, rng), newPaddedMatrix(m, k, rng), newPaddedMatrix(k, n, rng)
			want := dst
			want.data = slices.Clone(dst.data)
			for i := range m * n {
				sum := want.at(i/n, i%n)
				if !accumulate {
					*sum = 0
				}
				for term := range k {
					*sum += *a.at(i/n, term) * *b.at(term, i%n)
				}
			}
			if accumulate {
				nn.AddMatMul(dst.Matrix, a.Matrix, b.Matrix)
			} else {
				nn.MatMul(dst.Matrix, a.Matrix, b.Matrix)
			}
			if slices.Compare(dst.data, want.data) != 0 { // which takes NaN to equal NaN
				t.Fatalf("trial %d: wrong product of %d×%d and %d×%d", trial, m, k, k, n)
			}
		}
	})
}

// expectPanic fails unless f panics with a message of ogive's that contains want.
func expectPanic(t *testing.T, want string, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "ogive: ") || !strings.Contains(got, want) {
			t.Errorf("got %q, want a panic that says %q", got, want)
		}
	}()
	f()
}

func TestMatMulChecksItsArguments(t *testing.T) {
	data := make([]float32, 24)
	m := nn.MatrixOf(data, 6)
	left, middle, right := m.Slice(0, 2, 0, 2), m.Slice(1, 3, 2, 4), m.Slice(0, 2, 4, 6)
	nn.MatMul(middle, left, right)
	expectPanic(t, "overlaps", func() { nn.MatMul(m.Slice(1, 3, 1, 3), left, right) })
	expectPanic(t, "overlaps", func() { nn.MatMul(m.Slice(1, 3, 3, 5), left, right) })
	expectPanic(t, "4×6 by 2×2", func() { nn.MatMul(left, m, right) })
	expectPanic(t, "whole rows", func() { nn.MatrixOf(data, 5) })
	expectPanic(t, "do not hold", func() { nn.StridedMatrix(data, 4, 4, 7) })
	expectPanic(t, "stride of 3", func() { nn.StridedMatrix(data, 4, 4, 3) })
	expectPanic(t, "not part of a 6×4", func() { m.T().Slice(0, 2, 0, 5) })
}

func ExampleMatMul() {
	x := nn.MatrixOf([]float32{
		1, 2, 100,
		3, 4, 100,
	}, 3).Slice(0, 2, 0, 2)
	gram := make([]float32, 4)
	nn.MatMul(nn.MatrixOf(gram, 2), x.T(), x)
	fmt.Println(gram)
	// Output: [10 14 14 20]
}
