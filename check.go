package ogive

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// checkOutput panics unless out has the length of in, and is either in or apart from it.
func checkOutput[D, S any](out []D, in []S) {
	if len(out) != len(in) {
		panicLengths(len(out), len(in))
	}
	checkOverlap(out, in)
}

// checkOverlap panics unless out is either in or apart from it.
func checkOverlap[D, S any](out []D, in []S) {
	memory.CheckOutput(memory.ExtentOf(out), memory.ExtentOf(in))
}

func checkApart[T any](a, b []T) {
	if memory.ExtentOf(a).Overlaps(memory.ExtentOf(b)) {
		panic("ogive: two outputs overlap")
	}
}

func panicLengths(out, in int) {
	panic("ogive: an output has length " + strconv.Itoa(out) + " but its input has length " + strconv.Itoa(in))
}

// checkShape splits shape at axis. It panics unless that axis exists and shape has size elements.
func checkShape(shape []int, axis, size int) engine.Shape {
	// The messages get a copy of shape, so that the caller's stays on its stack.
	if axis < -len(shape) || axis >= len(shape) {
		panic(fmt.Sprintf("ogive: shape %v has no axis %d", slices.Clone(shape), axis))
	}
	if !hasSize(shape, size) {
		panic(fmt.Sprintf("ogive: shape %v does not fit %d elements", slices.Clone(shape), size))
	}
	if axis < 0 {
		axis += len(shape)
	}
	return engine.Shape{Outer: product(shape[:axis]), Length: shape[axis], Inner: product(shape[axis+1:]), Last: axis == len(shape)-1}
}

func hasSize(shape []int, size int) bool {
	if least := slices.Min(shape); least <= 0 {
		return least == 0 && size == 0
	}
	elements := 1
	for _, n := range shape {
		high, low := bits.Mul(uint(elements), uint(n))
		if high != 0 || low > uint(size) {
			return false
		}
		elements = int(low)
	}
	return elements == size
}

func product(factors []int) int {
	p := 1
	for _, n := range factors {
		p *= n
	}
	return p
}
