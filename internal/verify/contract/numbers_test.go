package contract

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

type (
	half      interface{ bf16 | f16 }
	wideFloat interface{ float32 | float64 }
)

// rounded returns a copy of src, rounded to D.
func rounded[D, S ogive.Float](src []S) []D {
	dst := make([]D, len(src))
	for i, v := range src {
		dst[i] = nearest[D](exact(v))
	}
	return dst
}

// everyHalf returns all 65,536 values of T.
func everyHalf[T half]() []T {
	all := make([]T, 1<<16)
	for i := range all {
		all[i] = T(i)
	}
	return all
}

func formatOf[T wideFloat]() oracle.Format {
	if unsafe.Sizeof(T(0)) == 4 {
		return oracle.Float32
	}
	return oracle.Float64
}

var specials = []float64{0, math.Copysign(0, -1), inf, -inf, nan, 1e-40, -1e-310, 3e38, -1e300, -95, 720, -3, 6}

// mixed draws n numbers of which one in eight is special, so that most vectors
// hold both kinds.
func mixed[T ogive.Float](rng *rand.Rand, n int) []T {
	s := normals[T](rng, n, 4)
	for i := range s {
		if rng.IntN(8) == 0 {
			s[i] = nearest[T](specials[rng.IntN(len(specials))])
		}
	}
	return s
}

// equal is identical, except that it ignores the sign of zero.
func equal[T ogive.Float](a, b T) bool { return identical(a, b) || exact(a) == exact(b) }

// thoroughly returns the first size in a thorough run, and otherwise the second.
func thoroughly[T any](most, usual T) T {
	if testkit.Thorough() {
		return most
	}
	return usual
}

// sized returns the first size, or in short mode the second.
func sized[T any](long, short T) T {
	if testing.Short() {
		return short
	}
	return long
}
