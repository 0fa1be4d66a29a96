package ogive

import (
	"fmt"
	"math"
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
	memory.CheckOutput(memory.ExtentOf(out), memory.ExtentOf(in)) // checkOverlap would cost a call, since it is not inlined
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
	if axis < -len(shape) || axis >= len(shape) {
		panicShape("has no axis %d", shape, axis)
	}
	if !hasSize(shape, size) {
		panicShape("does not fit %d elements", shape, size)
	}
	if axis < 0 {
		axis += len(shape)
	}
	return engine.Shape{Outer: product(shape[:axis]), Length: shape[axis], Inner: product(shape[axis+1:]), Last: axis == len(shape)-1}
}

func panicShape(fault string, shape []int, n int) {
	// The message gets a copy of shape, so that the caller's can stay on its stack.
	panic(fmt.Sprintf("ogive: shape %v "+fault, slices.Clone(shape), n))
}

// hasSize reports whether the lengths in shape are not negative, and their product is size.
func hasSize(shape []int, size int) bool {
	elements := uint(1)
	for _, n := range shape {
		if n < 0 {
			return false
		}
		high, low := bits.Mul(elements, uint(n))
		if elements = low; high != 0 {
			elements = math.MaxUint // which is no slice's length, unless a later 0 cancels it
		}
	}
	return elements == uint(size)
}

func product(factors []int) int {
	p := 1
	for _, n := range factors {
		p *= n
	}
	return p
}
