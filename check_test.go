package ogive_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/contract"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

func randomSlice[T ogive.Float](n int) []T {
	return contract.Operation[T]{Lengths: []int{n}}.Arguments()[0]
}

// checkRefused fails the test unless the call panics in the package's name,
// with every argument as it was.
func checkRefused[T ogive.Float](t *testing.T, op contract.Operation[T], why string, args [][]T) {
	t.Helper()
	before := contract.CloneAll(args)
	if value := testkit.PanicOf(func() { op.Call(args) }); !strings.HasPrefix(fmt.Sprint(value), "ogive:") {
		t.Errorf("%s %s: the panic is %v", op.Name, why, value)
	}
	op.Check(t, why, args, before)
}

func TestBadSlicesPanic(t *testing.T) {
	t.Run("float32", testBadSlices[float32])
	t.Run("float64", testBadSlices[float64])
	t.Run("bfloat16", testBadSlices[ogive.BFloat16])
	t.Run("float16", testBadSlices[ogive.Float16])
}

func testBadSlices[T ogive.Float](t *testing.T) {
	ops := append(contract.SampleOperations[T](5), contract.ElementwiseOperations[T](ogive.Func{}, 30)...)
	ops = append(ops, contract.Operation[T]{
		Name: "Convert", Outputs: 1, Lengths: []int{30, 30}, Call: func(a [][]T) { ogive.Convert(a[0], a[1]) },
	})
	for _, op := range ops {
		for i, n := range op.Lengths {
			for _, wrong := range []int{0, n - 1, n + 1} {
				args := op.Arguments()
				args[i] = randomSlice[T](wrong)
				checkRefused(t, op, fmt.Sprintf("with %d elements in argument %d", wrong, i), args)
			}
		}
		for output := range op.Outputs {
			for other := output + 1; other < len(op.Lengths); other++ {
				n, m := op.Lengths[output], op.Lengths[other]
				for shift := 1 - m; shift < n; shift++ {
					if inPlace := shift == 0 && n == m && other >= op.Outputs; inPlace {
						continue
					}
					args, shared := op.Arguments(), randomSlice[T](n+2*m)
					args[output], args[other] = shared[m:m+n], shared[m+shift:m+shift+m]
					checkRefused(t, op, fmt.Sprintf("with argument %d at element %d of argument %d", other, shift, output), args)
				}
			}
		}
	}
}

func TestAdjacentSlicesAndOverlappingInputsAreFine(t *testing.T) {
	for _, op := range contract.SampleOperations[float32](5) {
		memory := randomSlice[float32](200)
		args, start := make([][]float32, len(op.Lengths)), 0
		for i, n := range op.Lengths {
			args[i] = memory[start : start+n]
			if start++; i < op.Outputs {
				start += n - 1
			}
		}
		want := op.Results(args)
		op.Call(args)
		op.Check(t, "on packed arguments", args, want)
	}
}

func TestBadShapesPanic(t *testing.T) {
	const n = 12
	const wraps = math.MaxInt/2 + 4 // times 4, this overflows to n
	for _, s := range []struct {
		shape []int
		axis  int
	}{
		{[]int{3, 5}, 0}, {[]int{3, 3}, 0}, {[]int{3, 0}, 0}, {[]int{-3, -4}, 0}, {[]int{3, -1}, 0},
		{[]int{4, wraps}, 0}, {[]int{3, 4}, 2}, {[]int{3, 4}, -3}, {[]int{3, 4}, math.MinInt}, {nil, 0},
	} {
		for _, op := range append(contract.SoftmaxOperations[float32](n, s.shape, s.axis), contract.PReLUOperations[float32](n, 1, s.shape, s.axis)...) {
			op.Prepare = nil
			checkRefused(t, op, "on 12 elements", op.Arguments())
		}
	}
	for _, slopes := range []int{0, 2, 4, n} {
		for _, op := range contract.PReLUOperations[float32](n, slopes, []int{3, 4}, 0) {
			checkRefused(t, op, "on 12 elements", op.Arguments())
		}
	}
}

func TestEmptyInputIsFine(t *testing.T) {
	ops := contract.AxisOperations[float32](
		contract.Tensor{Shape: []int{0}, Axis: 0},
		contract.Tensor{Shape: []int{0, 3}, Axis: 1},
		contract.Tensor{Shape: []int{3, 0}, Axis: 1},
		contract.Tensor{Shape: []int{2, 3, 0}, Axis: 1},
	)
	for _, op := range append(ops, contract.ElementwiseOperations[float32](ogive.MustParse("gelu"), 0)...) {
		args := op.Arguments()
		for i := range args {
			if len(args[i]) == 0 {
				args[i] = nil
			}
		}
		op.Call(args)
		// The only output that can have elements is dslopes, a sum of no terms.
		if left := slices.Concat(args[:op.Outputs]...); slices.ContainsFunc(left, func(v float32) bool { return v != 0 }) {
			t.Errorf("%s left %v", op.Name, left)
		}
	}
}

func TestMeaninglessParametersPanic(t *testing.T) {
	t.Run("float32", testBadParams[float32])
	t.Run("float64", testBadParams[float64])
	t.Run("bfloat16", testBadParams[ogive.BFloat16])
	t.Run("float16", testBadParams[ogive.Float16])
}

func testBadParams[T ogive.Float](t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	meaningless := map[string][][]float64{
		"softplus": {{0}}, "celu": {{0}}, "softshrink": {{-0.5}}, "hardtanh": {{1, -1}, {0, inf}}, "threshold": {{0, nan}},
	}
	_, keepsParams := any(T(0)).(float64)
	for name, bind := range contract.Families[T]() {
		cases := append(meaningless[name], []float64{nan, 1}, []float64{inf, 1}, []float64{-inf, 1})
		if !keepsParams {
			// These lose their meaning when rounded to float32.
			cases = append(cases, []float64{1e300, 1e300})
			if name == "softplus" || name == "celu" {
				cases = append(cases, []float64{1e-300})
			}
		}
		for _, params := range cases {
			forward, backward := bind(params)
			for _, n := range []int{0, 20} {
				for _, op := range []contract.Operation[T]{
					{Name: name, Lengths: []int{n, n}, Call: func(a [][]T) { forward(a[0], a[1]) }},
					{Name: name + " backward", Lengths: []int{n, n, n}, Call: func(a [][]T) { backward(a[0], a[1], a[2]) }},
				} {
					checkRefused(t, op, fmt.Sprintf("with %v on %d elements", params, n), op.Arguments())
				}
			}
		}
	}
}

func TestConvertPanicsOnUnequalLengthsOfUnlikeTypes(t *testing.T) {
	op := contract.Operation[float32]{Name: "Convert", Lengths: []int{4}, Call: func(a [][]float32) { ogive.Convert(a[0], make([]ogive.BFloat16, 8)) }}
	checkRefused(t, op, "from as many bytes", op.Arguments())
}
