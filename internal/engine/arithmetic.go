package engine

import "github.com/ogive-go/ogive/internal/engine/kernel"

// In these functions an output may be an input.

// Multiply sets dst to x·y.
func Multiply(dst, x, y []float32) { apply(&kernel.Multiply, 0, 0, dst, x[:len(dst)], y[:len(dst)]) }

// Affine sets dst to scale·x + shift.
func Affine(dst, x []float32, scale, shift float32) {
	apply(&kernel.Affine, float64(scale), float64(shift), dst, x[:len(dst)], nil)
}

// Combine sets dst to a·x + b·y.
func Combine(dst, x, y []float32, a, b float32) {
	apply(&kernel.Combine, float64(a), float64(b), dst, x[:len(dst)], y[:len(dst)])
}

// Accumulate adds x to dst.
func Accumulate(dst, x []float32) { Combine(dst, dst, x, 1, 1) }
