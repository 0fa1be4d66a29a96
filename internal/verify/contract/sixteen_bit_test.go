package contract

import (
	"math"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
)

func TestEvery16BitInputGivesTheFloat32ResultRounded(t *testing.T) {
	byType{bfloat16: testEveryHalf[bf16], float16: testEveryHalf[f16]}.runOnEachISA(t)
}

func testEveryHalf[T half](t *testing.T) {
	var x []T
	for chunk := range slices.Chunk(everyHalf[T](), sized(1, 61)) {
		x = append(x, chunk[0])
	}
	wide := rounded[float32](x)
	forEachFunc(t, append(allFuncs(), sampleFormulas()...), func(t *testing.T, f ogive.Func) {
		for _, d := range oracle.Directions {
			if err := mismatch(evaluate(f, d, x), rounded[T](evaluate(f, d, wide)), equal); err != nil {
				t.Errorf("%v: %v", d, err)
			}
		}
	})
}

func Test16BitOperationsRoundOnlyAtTheEnd(t *testing.T) {
	byType{bfloat16: testRoundOnce[bf16], float16: testRoundOnce[f16]}.runOnEachISA(t)
}

func testRoundOnce[T half](t *testing.T) {
	check := func(op Operation[T], wide Operation[float32], args [][]T) {
		got, want := op.Results(args), wide.Results(roundedAll[float32](args))
		for i := range op.Outputs {
			if err := mismatch(got[i], rounded[T](want[i]), equal); err != nil {
				t.Errorf("%s: in output %d, %v", op.Name, i, err)
			}
		}
	}

	rng, n := newRand(), sized(2500, 200)
	args := [][]T{mixed[T](rng, n), mixed[T](rng, n), mixed[T](rng, n), mixed[T](rng, n), mixed[T](rng, n)}
	for _, f := range defaultFuncs() {
		wide := ElementwiseOperations[float32](f, n)
		for i, op := range ElementwiseOperations[T](f, n) {
			check(op, wide[i], args[:len(op.Lengths)])
		}
	}
	wide := AxisOperations[float32](variedTensors()...)
	for i, op := range AxisOperations[T](variedTensors()...) {
		args := op.Arguments()
		check(op, wide[i], args)
		// Fused rounding takes no care of NaN, and counts on it having no low bits.
		for j, arg := range args {
			copy(arg[j*len(arg)/len(args):], rounded[T]([]float64{math.Inf(1 - 2*(i%2)), math.NaN()}[i/2%2:]))
		}
		check(op, wide[i], args)
	}
}
