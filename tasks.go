package ogive

import (
	"time"
	"unsafe"

	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// taskSize is about how many elements a task covers. Assembly cannot be
// preempted, so this also bounds how long the garbage collector waits.
const taskSize = 1 << 13

// runJob runs the tasks of j, which cover this many elements in all.
func runJob[J parallel.Job](j J, tasks, elements int) {
	// The fastest kernels are the guide, so that threads never slow a call.
	const elementsPerNanosecond = 8
	parallel.Do(j, tasks, time.Duration(elements/elementsPerNanosecond))
}

// pieces returns how many pieces of the given size cover n.
func pieces(n, size int) int {
	if n <= size {
		return min(n, 1) // without the cost of a division
	}
	return (n-1)/size + 1
}

// piece returns piece i of s, cut into the given size. A nil s stays nil.
func piece[T any](s []T, i, size int) []T {
	if s == nil {
		return nil
	}
	s = s[i*size:]
	return s[:min(size, len(s))]
}

// inputPiece returns the x of a task. For a large dst it runs on to its end, which asks
// kernels to stream: see kernel.StreamLength.
func inputPiece[D, S any](dst []D, x []S, task int) []S {
	if kernel.IsLarge(dst) {
		return x[task*taskSize:]
	}
	return piece(x, task, taskSize)
}

// head returns how many elements to do apart, so that the rest of a long dst starts a cache line.
// Vectors that straddle two lines are slower to store, and cannot stream.
func head[T any](dst []T) int {
	const cacheLine = 64
	if len(dst) < 2*blockSize {
		return 0
	}
	return int(-uintptr(unsafe.Pointer(&dst[0]))%cacheLine) / sizeOf[T]()
}
