package sweep

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ogive-go/ogive/internal/verify/oracle"
)

const (
	binades    = 1 << 9 // by sign and exponent
	binadeSize = 1 << 23
	runSize    = 4096 // inputs per call: in cache, and too few for the kernel to use threads
)

// Float32 judges the kernel on the curve's edge cases and on every stride-th
// float32 of each binade, calling it from GOMAXPROCS goroutines. It finds any
// breach among them, and each worst error to within a thousandth of its bound
// or of its own size. The report does not depend on the number of goroutines.
func Float32(curve *oracle.Curve, kernel Kernel[float32], stride int) Report {
	total := Inputs(curve, kernel, curve.EdgeCases())
	var (
		reports [binades]Report
		next    atomic.Uint32
		workers sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			s := screen{curve: curve, stride: stride}
			for b := next.Add(1) - 1; b < binades; b = next.Add(1) - 1 {
				s.report = total
				s.sweep(kernel, b*binadeSize, binadeSize)
				reports[b] = s.report
			}
		})
	}
	workers.Wait()
	for _, r := range reports {
		total.merge(r)
	}
	return total
}

// sweep covers the size bit patterns from first on, which lie in one binade.
func (s *screen) sweep(kernel Kernel[float32], first uint32, size int) {
	step := uint32(s.stride)
	for left := (size-1)/s.stride + 1; left > 0; left -= runSize {
		n := min(left, runSize)
		fill(&s.x, first, step)
		kernel(s.got[:n], s.x[:n])
		s.run(s.x[:n], s.got[:n])
		first += runSize * step
	}
}

// fill writes evenly spaced bit patterns to x. It is unrolled, because a plain loop takes longer than most kernels do.
func fill(x *[runSize]float32, bits, step uint32) {
	for i := 0; i < runSize-3; i += 4 {
		x[i] = math.Float32frombits(bits)
		x[i+1] = math.Float32frombits(bits + step)
		x[i+2] = math.Float32frombits(bits + 2*step)
		x[i+3] = math.Float32frombits(bits + 3*step)
		bits += 4 * step
	}
}
