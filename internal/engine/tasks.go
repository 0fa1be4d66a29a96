package engine

import (
	"math"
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

// weighted returns elements·weight, short of overflow. A weight of 0 counts as 1.
func weighted(elements, weight int) int {
	return int(min(int64(elements)*int64(max(weight, 1)), math.MaxInt32))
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

// A run is a range of an elementwise call's indices.
type run struct {
	from, to int
	stream   bool // the output is too large for the caches, so it is stored past them
}

// part returns the elements of s in r. A nil s stays nil.
func part[T any](s []T, r run) []T {
	if s == nil {
		return nil
	}
	return s[r.from:r.to]
}

// An elementwiseJob computes any run of its output, independently of the others.
type elementwiseJob interface{ run(run) }

// needsTasks reports whether dst is too long for one call of a kernel, or is worth aligning first.
func needsTasks[T any](dst []T) bool { return len(dst) > taskSize || unalignedHead(dst) > 0 }

// runWhole covers dst with j: in one run if it is short, and otherwise in tasks.
func runWhole[J elementwiseJob, T any](j J, dst []T) {
	if needsTasks(dst) {
		runElementwise(j, dst)
	} else {
		j.run(run{to: len(dst)})
	}
}

// runElementwise covers dst with runs of j: first any unaligned head, and then tasks that each start a cache line.
func runElementwise[J elementwiseJob, T any](j J, dst []T) { runWeighted(j, dst, 1) }

// runWeighted is runElementwise for a job that takes at least weight times as long as the fastest kernels.
func runWeighted[J elementwiseJob, T any](j J, dst []T, weight int) {
	head := unalignedHead(dst)
	if head > 0 {
		j.run(run{to: head})
	}
	all := run{from: head, to: len(dst), stream: kernel.IsLarge(dst)}
	runJob(elementwiseTasks[J]{j, all}, pieces(len(dst)-head, taskSize), weighted(len(dst), weight))
}

type elementwiseTasks[J elementwiseJob] struct {
	job J
	all run
}

func (t elementwiseTasks[J]) Run(task int) {
	from := t.all.from + task*taskSize
	t.job.run(run{from, from + min(taskSize, t.all.to-from), t.all.stream})
}

// unalignedHead returns how many elements of a long dst come before its first whole cache line.
// Vectors that straddle two lines are slower to store, and cannot stream.
func unalignedHead[T any](dst []T) int {
	const cacheLine = 64
	if len(dst) < 2*blockSize {
		return 0
	}
	return int(-uintptr(unsafe.Pointer(&dst[0]))%cacheLine) / sizeOf[T]()
}
