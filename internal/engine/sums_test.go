package engine

import (
	"slices"
	"testing"
)

func TestSumOfSquaresBeyondFloat32(t *testing.T) {
	for _, x := range []float32{0x1p100, 0x1p-100, -3} {
		if got, want := SumOfSquares(slices.Repeat([]float32{x}, 3001)), 3001*float64(x)*float64(x); got != want {
			t.Errorf("%v: got %v, want %v", x, got, want)
		}
	}
}
