package contract

import (
	"errors"
	"math"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
)

func TestBackwardAndGatedAreIEEEProducts(t *testing.T) {
	byType{float32: testProducts[float32], float64: testProducts[float64]}.runOnEachISA(t)
}

func testProducts[T wideFloat](t *testing.T) {
	rng, n := newRand(), sized(3000, 300)
	x, dy, up := mixed[T](rng, n), mixed[T](rng, n), mixed[T](rng, n)
	for _, a := range specials {
		for _, b := range specials {
			x, dy, up = append(x, T(a), T(a)), append(dy, T(b), 2), append(up, 2, T(b))
		}
	}
	forEachFunc(t, append(allFuncs(), sampleFormulas()...), func(t *testing.T, f ogive.Func) {
		value, derivative := evaluate(f, oracle.Value, x), evaluate(f, oracle.Derivative, x)
		got, dup := make([]T, len(x)), make([]T, len(x))
		check := func(what string, err error) {
			if err != nil {
				t.Errorf("%s: %v", what, err)
			}
		}

		ogive.Backward(f, got, dy, x)
		check("Backward", notProduct(got, dy, derivative))
		ogive.Gated(f, got, x, up)
		check("Gated", notProduct(got, value, up))
		ogive.GatedBackward(f, got, dup, dy, x, up)
		check("GatedBackward's dup", notProduct(dup, dy, value))

		// The contract does not say which two of three factors go first.
		first, second := notProduct(got, product(dy, up), derivative), notProduct(got, product(dy, derivative), up)
		if first != nil && second != nil {
			check("GatedBackward's dgate", errors.Join(first, second))
		}
	})
}

func product[T wideFloat](a, b []T) []T {
	p := make([]T, len(a))
	for i := range p {
		p[i] = a[i] * b[i]
	}
	return p
}

// notProduct returns an error unless got is a·b, or 0 where that is subnormal.
func notProduct[T wideFloat](got, a, b []T) error {
	return mismatch(got, product(a, b), func(got, want T) bool {
		return equal(got, want) || got == 0 && math.Abs(float64(want)) < formatOf[T]().MinNormal()
	})
}
