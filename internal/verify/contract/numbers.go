package contract

// This file moves numbers between the four types without ogive's help.

import (
	"fmt"
	"math"
	"math/rand/v2"
	"unsafe"

	"github.com/ogive-go/ogive"
)

type (
	bf16 = ogive.BFloat16
	f16  = ogive.Float16
)

var inf, nan = math.Inf(1), math.NaN()

// A layout describes a 16-bit format.
type layout struct{ fractionBits, minExponent int }

var bf16Layout, f16Layout = layout{7, -126}, layout{10, -14}

func layoutOf[T ogive.Float]() layout {
	if _, ok := any(T(0)).(bf16); ok {
		return bf16Layout
	}
	return f16Layout
}

func (l layout) infinity() uint16 { return 0x7fff >> l.fractionBits << l.fractionBits }

func (l layout) decode(bits uint16) float64 {
	sign, size := 1-2*float64(bits>>15), bits&0x7fff
	switch {
	case size > l.infinity():
		return nan
	case size == l.infinity():
		return sign * inf
	}
	binade := max(int(size>>l.fractionBits)-1, 0)
	return sign * math.Ldexp(float64(int(size)-binade<<l.fractionBits), binade+l.minExponent-l.fractionBits)
}

// encode rounds to nearest, and ties to even.
func (l layout) encode(v float64) uint16 {
	if math.IsNaN(v) {
		return 0x7fff
	}
	size := min(math.Abs(v), 0x1p200)
	exponent := max(math.Ilogb(size), l.minExponent)
	steps := int(math.RoundToEven(math.Ldexp(size, l.fractionBits-exponent)))
	bits := min((exponent-l.minExponent)<<l.fractionBits+steps, int(l.infinity()))
	return uint16(math.Float64bits(v)>>63<<15) | uint16(bits)
}

// exact returns the value of v.
func exact[T ogive.Float](v T) float64 {
	if unsafe.Sizeof(v) == 2 {
		return layoutOf[T]().decode(uint16(v))
	}
	return float64(v)
}

// nearest rounds v to T.
func nearest[T ogive.Float](v float64) T {
	if unsafe.Sizeof(T(0)) == 2 {
		return T(layoutOf[T]().encode(v))
	}
	return T(v)
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(2, 71828)) }

// normals draws n numbers with mean 0 and the given deviation.
func normals[T ogive.Float](rng *rand.Rand, n int, deviation float64) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = nearest[T](deviation * rng.NormFloat64())
	}
	return s
}

// identical reports whether a and b have the same bits, or are both NaN.
func identical[T ogive.Float](a, b T) bool {
	if a == b {
		return math.Signbit(float64(a)) == math.Signbit(float64(b))
	}
	return math.IsNaN(exact(a)) && math.IsNaN(exact(b))
}

// mismatch describes the first element at which agree fails, if there is one.
func mismatch[T ogive.Float](got, want []T, agree func(got, want T) bool) error {
	for i := range want {
		if !agree(got[i], want[i]) {
			return fmt.Errorf("element %d of %d is %v, want %v", i, len(want), exact(got[i]), exact(want[i]))
		}
	}
	return nil
}
