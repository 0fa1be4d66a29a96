package ogive

import "github.com/ogive-go/ogive/internal/engine"

// Softmax sets dst to exp(x)/Σ exp(x), with the sum taken along an axis of
// row-major data of the given shape. A negative axis counts from the end.
//
// Each entry lies in [0, 1], within 8 + ln n + |x − max| ULP for an axis of
// length n. One that is below the smallest normal float32 or float64, such as an
// entry masked with −Inf, is exactly 0. A row that holds NaN or +Inf, or only
// −Inf, is all NaN.
func Softmax[T Float](dst, x []T, shape []int, axis int) {
	checkOutput(dst, x)
	engine.Softmax(dst, x, checkShape(shape, axis, len(x)))
}

// SoftmaxBackward sets dx to y·(dy − Σ dy·y), where y is the output of [Softmax].
// The error is within 16 ε of the sum of the terms' magnitudes.
func SoftmaxBackward[T Float](dx, dy, y []T, shape []int, axis int) {
	checkOutput(dx, dy)
	checkOutput(dx, y)
	engine.SoftmaxBackward(dx, dy, y, checkShape(shape, axis, len(y)))
}

// LogSoftmax sets dst to x − ln Σ exp(x), with shape, axis and NaN as for
// [Softmax]. Entries lie in [−∞, 0], and keep five digits however close to 0.
func LogSoftmax[T Float](dst, x []T, shape []int, axis int) {
	checkOutput(dst, x)
	engine.LogSoftmax(dst, x, checkShape(shape, axis, len(x)))
}

// LogSoftmaxBackward sets dx to dy − exp(y)·Σ dy, where y is the output of [LogSoftmax].
// The error is within 16 ε of the sum of the terms' magnitudes.
func LogSoftmaxBackward[T Float](dx, dy, y []T, shape []int, axis int) {
	checkOutput(dx, dy)
	checkOutput(dx, y)
	engine.LogSoftmaxBackward(dx, dy, y, checkShape(shape, axis, len(y)))
}
