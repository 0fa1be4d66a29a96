package contract

import (
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
)

// channels returns the indices that each of count slopes applies to.
func (s Tensor) channels(count int) [][]int {
	_, _, inner := s.split()
	all := make([][]int, count)
	for i := range s.size() {
		all[i/inner%count] = append(all[i/inner%count], i)
	}
	return all
}

// forEachSlopes runs check with one slope, and with one for each index of the axis.
func forEachSlopes[T ogive.Float](tensors []Tensor, check func(s Tensor, slopes []T)) {
	for i, s := range tensors {
		_, along, _ := s.split()
		slopes := slices.Repeat(rounded[T]([]float64{0.25, 0, -1.3, 1, 7.1, 0.01, -0.5}), along/7+2)[i%7:]
		check(s, slopes[:1])
		check(s, slopes[:along])
	}
}

func TestPReLUIsLeakyReLUOnEachChannel(t *testing.T) {
	byType{testPReLU[float32], testPReLU[float64], testPReLU[bf16], testPReLU[f16]}.runOnEachISA(t)
}

func testPReLU[T ogive.Float](t *testing.T) {
	rng := newRand()
	forEachSlopes(variedTensors(), func(s Tensor, slopes []T) {
		x, dy, y, dx := mixed[T](rng, s.size()), mixed[T](rng, s.size()), make([]T, s.size()), make([]T, s.size())
		ogive.PReLU(y, x, slopes, s.Shape, s.Axis)
		ogive.PReLUBackward(dx, make([]T, len(slopes)), dy, x, slopes, s.Shape, s.Axis)
		for c, indices := range s.channels(len(slopes)) {
			want, slope := make([]T, len(indices)), exact(slopes[c])
			ogive.LeakyReLU(want, gather(x, indices), slope)
			if err := mismatch(gather(y, indices), want, equal); err != nil {
				t.Fatalf("PReLU%v, slope %d of %d, %v: %v", s, c, len(slopes), slope, err)
			}
			ogive.LeakyReLUBackward(want, gather(dy, indices), gather(x, indices), slope)
			if err := mismatch(gather(dx, indices), want, equal); err != nil {
				t.Fatalf("PReLUBackward%v, slope %d of %d, %v: %v", s, c, len(slopes), slope, err)
			}
		}
	})
}

func TestPReLUSlopeGradients(t *testing.T) {
	byType{float32: testSlopeGradients[float32], float64: testSlopeGradients[float64]}.runOnEachISA(t)
}

func testSlopeGradients[T wideFloat](t *testing.T) {
	rng, long := newRand(), sized(1<<18, 1<<11)
	tensors := append(variedTensors(), Tensor{[]int{2, long}, 0}, Tensor{[]int{long, 2}, 1}, Tensor{[]int{long / 8, 3, 5}, 1})
	forEachSlopes(tensors, func(s Tensor, slopes []T) {
		n, channels := s.size(), s.channels(len(slopes))
		// Equal terms make the errors of a sum add up.
		x, dy := slices.Repeat([]T{-0.7}, n), slices.Repeat([]T{0.1}, n)
		copy(x, normals[T](rng, min(n, 5000), 3))
		copy(dy, normals[T](rng, min(n, 5000), 1))
		dx, dslopes := make([]T, n), slices.Repeat([]T{T(nan)}, len(slopes))
		ogive.PReLUBackward(dx, dslopes, dy, x, slopes, s.Shape, s.Axis)
		for c, indices := range channels {
			negatives := rounded[float64](gather(x, indices))
			for i, v := range negatives {
				negatives[i] = min(v, 0)
			}
			if err := oracle.JudgeDot(formatOf[T](), float64(dslopes[c]), rounded[float64](gather(dy, indices)), negatives); err != nil {
				t.Fatalf("PReLUBackward%v: gradient %d of %d is %v", s, c, len(slopes), err)
			}
		}

		// A NaN reaches its own slope and no other, and +Inf reaches none.
		x[0], x[n-1] = T(inf), T(nan)
		ogive.PReLUBackward(dx, dslopes, dy, x, slopes, s.Shape, s.Axis)
		if c := slices.IndexFunc(dslopes, func(v T) bool { return math.IsNaN(float64(v)) }); c != len(slopes)-1 {
			t.Fatalf("PReLUBackward%v: the first NaN is gradient %d of %d, want the last", s, c, len(slopes))
		}
	})
}
