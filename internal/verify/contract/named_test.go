package contract

import (
	"testing"

	"github.com/ogive-go/ogive"
)

// A namedPair is an activation's own two functions, and the Func that they stand for.
type namedPair[T ogive.Float] struct {
	f        ogive.Func
	forward  func(dst, x []T)
	backward func(dx, dy, x []T)
}

func namedPairs[T ogive.Float]() []namedPair[T] {
	pairs := []namedPair[T]{
		{ogive.Func{}, ogive.Identity[T], ogive.IdentityBackward[T]},
		{newFunc("identity"), ogive.Identity[T], ogive.IdentityBackward[T]},
		{newFunc("sigmoid"), ogive.Sigmoid[T], ogive.SigmoidBackward[T]},
		{newFunc("tanh"), ogive.Tanh[T], ogive.TanhBackward[T]},
		{newFunc("relu"), ogive.ReLU[T], ogive.ReLUBackward[T]},
		{newFunc("selu"), ogive.SELU[T], ogive.SELUBackward[T]},
		{newFunc("gelu"), ogive.GELU[T], ogive.GELUBackward[T]},
		{newFunc("gelu_tanh"), ogive.GELUTanh[T], ogive.GELUTanhBackward[T]},
		{newFunc("silu"), ogive.SiLU[T], ogive.SiLUBackward[T]},
		{newFunc("mish"), ogive.Mish[T], ogive.MishBackward[T]},
		{newFunc("hardswish"), ogive.Hardswish[T], ogive.HardswishBackward[T]},
		{newFunc("hardsigmoid"), ogive.Hardsigmoid[T], ogive.HardsigmoidBackward[T]},
		{newFunc("relu6"), ogive.ReLU6[T], ogive.ReLU6Backward[T]},
		{newFunc("quick_gelu"), ogive.QuickGELU[T], ogive.QuickGELUBackward[T]},
		{newFunc("relu2"), ogive.ReLU2[T], ogive.ReLU2Backward[T]},
		{newFunc("log_sigmoid"), ogive.LogSigmoid[T], ogive.LogSigmoidBackward[T]},
		{newFunc("softsign"), ogive.Softsign[T], ogive.SoftsignBackward[T]},
		{newFunc("tanhshrink"), ogive.Tanhshrink[T], ogive.TanhshrinkBackward[T]},
	}
	for _, f := range allFuncs() {
		if bind, ok := Families[T]()[f.Name()]; ok {
			forward, backward := bind(f.Params())
			pairs = append(pairs, namedPair[T]{f, forward, backward})
		}
	}
	return pairs
}

func TestNamedFunctionsEqualTheirFunc(t *testing.T) {
	byType{testNamed[float32], testNamed[float64], testNamed[bf16], testNamed[f16]}.runOnEachISA(t)
}

func testNamed[T ogive.Float](t *testing.T) {
	const n = 300
	rng := newRand()
	args := [][]T{make([]T, n), mixed[T](rng, n), mixed[T](rng, n)}
	for _, pair := range namedPairs[T]() {
		ops := ElementwiseOperations[T](pair.f, n)
		got := CloneAll(args)
		pair.forward(got[0], got[1])
		ops[0].Check(t, "by name", got, ops[0].Results(args))
		pair.backward(got[0], got[1], got[2])
		ops[1].Check(t, "by name", got, ops[1].Results(args))
	}
}

func TestDefinedTypesEqualTheirUnderlyingType(t *testing.T) {
	type (
		single float32
		double float64
	)
	byType{float32: testDefinedType[single, float32], float64: testDefinedType[double, float64]}.runOnEachISA(t)
}

func testDefinedType[Defined, Plain ~float32 | ~float64](t *testing.T) {
	defined := SampleOperations[Defined](150)
	for i, op := range SampleOperations[Plain](150) {
		args := op.Arguments()
		op.Check(t, "on a defined type", roundedAll[Plain](defined[i].Results(roundedAll[Defined](args))), op.Results(args))
	}
	checkConvert[Defined](t, normals[f16](newRand(), 150, 3))
	checkConvert[bf16](t, normals[Defined](newRand(), 150, 3))
	checkConvert[Plain](t, normals[Defined](newRand(), 150, 3))
}

func roundedAll[D, S ogive.Float](args [][]S) [][]D {
	all := make([][]D, len(args))
	for i, a := range args {
		all[i] = rounded[D](a)
	}
	return all
}
