package ogive

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/engine"
)

// PReLU sets dst to x where x > 0, and to slope·x elsewhere. x is row-major data
// of the given shape, and slopes holds one slope for all of it or one for each
// index of axis. A negative axis counts from the end. Results are correctly rounded.
func PReLU[T Float](dst, x, slopes []T, shape []int, axis int) {
	engine.PReLU(dst, x, slopes, checkPReLU(dst, x, slopes, shape, axis))
}

// PReLUBackward sets dx to dy times the derivative of [PReLU] at x, which is the
// slope at 0. It overwrites dslopes with each slope's sum of dy·x over x ≤ 0,
// within 16 ε of the sum of the terms' magnitudes.
func PReLUBackward[T Float](dx, dslopes, dy, x, slopes []T, shape []int, axis int) {
	checkOutput(dx, dy)
	checkOutput(dslopes, slopes)
	checkOverlap(dslopes, dy)
	checkOverlap(dslopes, x)
	checkApart(dx, dslopes)
	engine.PReLUBackward(dx, dslopes, dy, x, slopes, checkPReLU(dx, x, slopes, shape, axis))
}

// checkPReLU returns x's shape around the axis that the slopes lie along.
func checkPReLU[T Float](dst, x, slopes []T, shape []int, axis int) engine.Shape {
	checkOutput(dst, x)
	checkOverlap(dst, slopes)
	d := checkShape(shape, axis, len(x))
	if len(slopes) == 1 {
		d = engine.Shape{Outer: 1, Length: 1, Inner: len(x)}
	}
	if len(slopes) != d.Length {
		panic(fmt.Sprintf("ogive: %d slopes for an axis of length %d", len(slopes), d.Length))
	}
	return d
}
