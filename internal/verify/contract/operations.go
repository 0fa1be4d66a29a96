package contract

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/oracle"
)

// An Operation is a call with everything fixed but its slices, so that one test can treat
// every entry point alike. Arguments are in the API's order: outputs first.
type Operation[T ogive.Float] struct {
	Name    string
	Outputs int
	Lengths []int
	Call    func(args [][]T)
	// Prepare, if set, turns finite inputs into ones that the operation is meant for.
	Prepare func(args [][]T)
}

// ElementwiseOperations returns f's forward, backward and gated calls on n elements.
func ElementwiseOperations[T ogive.Float](f ogive.Func, n int) []Operation[T] {
	op := func(name string, outputs, inputs int, call func([][]T)) Operation[T] {
		return Operation[T]{
			Name: fmt.Sprintf("%s(%v)", name, f), Outputs: outputs,
			Lengths: slices.Repeat([]int{n}, outputs+inputs), Call: call,
		}
	}
	return []Operation[T]{
		op("Forward", 1, 1, func(a [][]T) { ogive.Forward(f, a[0], a[1]) }),
		op("Backward", 1, 2, func(a [][]T) { ogive.Backward(f, a[0], a[1], a[2]) }),
		op("Gated", 1, 2, func(a [][]T) { ogive.Gated(f, a[0], a[1], a[2]) }),
		op("GatedBackward", 2, 3, func(a [][]T) { ogive.GatedBackward(f, a[0], a[1], a[2], a[3], a[4]) }),
	}
}

// SoftmaxOperations returns softmax, log-softmax and their backward passes on n elements.
// A test may give a shape that does not fit n.
func SoftmaxOperations[T ogive.Float](n int, shape []int, axis int) []Operation[T] {
	var ops []Operation[T]
	for _, kind := range softmaxKinds[T]() {
		name := fmt.Sprintf("(%v, %d)", shape, axis)
		ops = append(ops, Operation[T]{
			Name: kind.name + name, Outputs: 1, Lengths: []int{n, n},
			Call: func(a [][]T) { kind.forward(a[0], a[1], shape, axis) },
		}, Operation[T]{
			Name: kind.name + "Backward" + name, Outputs: 1, Lengths: []int{n, n, n},
			Call:    func(a [][]T) { kind.backward(a[0], a[1], a[2], shape, axis) },
			Prepare: func(a [][]T) { kind.forward(a[2], a[2], shape, axis) },
		})
	}
	return ops
}

// PReLUOperations is SoftmaxOperations for PReLU with the given number of slopes.
func PReLUOperations[T ogive.Float](n, slopes int, shape []int, axis int) []Operation[T] {
	name := fmt.Sprintf("(%d slopes, %v, %d)", slopes, shape, axis)
	return []Operation[T]{{
		Name: "PReLU" + name, Outputs: 1, Lengths: []int{n, n, slopes},
		Call: func(a [][]T) { ogive.PReLU(a[0], a[1], a[2], shape, axis) },
	}, {
		Name: "PReLUBackward" + name, Outputs: 2, Lengths: []int{n, slopes, n, n, slopes},
		Call: func(a [][]T) { ogive.PReLUBackward(a[0], a[1], a[2], a[3], a[4], shape, axis) },
	}}
}

// A Tensor is a shape and one of its axes.
type Tensor struct {
	Shape []int
	Axis  int
}

// split returns the number of elements before, along and after the axis.
func (s Tensor) split() (outer, along, inner int) {
	axis := (s.Axis + len(s.Shape)) % len(s.Shape)
	outer, inner = 1, 1
	for _, n := range s.Shape[:axis] {
		outer *= n
	}
	for _, n := range s.Shape[axis+1:] {
		inner *= n
	}
	return outer, s.Shape[axis], inner
}

func (s Tensor) size() int {
	outer, along, inner := s.split()
	return outer * along * inner
}

// AxisOperations returns every operation that works along an axis, on each of the tensors.
func AxisOperations[T ogive.Float](tensors ...Tensor) []Operation[T] {
	var ops []Operation[T]
	for _, s := range tensors {
		_, along, _ := s.split()
		ops = slices.Concat(ops, SoftmaxOperations[T](s.size(), s.Shape, s.Axis),
			PReLUOperations[T](s.size(), along, s.Shape, s.Axis), PReLUOperations[T](s.size(), 1, s.Shape, s.Axis))
	}
	return ops
}

// Arguments returns seeded, finite arguments.
func (op Operation[T]) Arguments() [][]T {
	rng := newRand()
	// Drawing is slower than most operations, so long slices repeat, with a prime period.
	const period = 4099
	args := make([][]T, len(op.Lengths))
	for i, n := range op.Lengths {
		args[i] = slices.Repeat(normals[T](rng, min(n, period), 3), n/period+1)[:n]
	}
	if op.Prepare != nil {
		op.Prepare(args)
	}
	return args
}

// Results returns a copy of args, as it is after the call.
func (op Operation[T]) Results(args [][]T) [][]T {
	args = CloneAll(args)
	op.Call(args)
	return args
}

// Check fails the test unless the slices in want are identical to those in got.
func (op Operation[T]) Check(t *testing.T, when string, got, want [][]T) {
	t.Helper()
	for i := range want {
		if bytes.Equal(bytesOf(got[i]), bytesOf(want[i])) {
			continue // the usual case, and much the quicker test
		}
		if err := mismatch(got[i], want[i], identical); err != nil {
			t.Fatalf("%s %s: in argument %d, %v", op.Name, when, i, err)
		}
	}
}

// CloneAll returns a deep copy of args.
func CloneAll[T any](args [][]T) [][]T {
	clones := make([][]T, len(args))
	for i, a := range args {
		clones[i] = slices.Clone(a)
	}
	return clones
}

func bytesOf[T ogive.Float](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(T(0))))
}

// A softmaxKind is softmax or log-softmax, with the oracle's checks of its results.
type softmaxKind[T ogive.Float] struct {
	name          string
	forward       func(dst, x []T, shape []int, axis int)
	backward      func(dx, dy, y []T, shape []int, axis int)
	check         func(truth *oracle.Row, got []float64) error
	checkBackward func(format oracle.Format, dx, dy, y []float64) error
}

func softmaxKinds[T ogive.Float]() []softmaxKind[T] {
	return []softmaxKind[T]{
		{"Softmax", ogive.Softmax[T], ogive.SoftmaxBackward[T], (*oracle.Row).JudgeSoftmax, oracle.JudgeSoftmaxBackward},
		{"LogSoftmax", ogive.LogSoftmax[T], ogive.LogSoftmaxBackward[T], (*oracle.Row).JudgeLogSoftmax, oracle.JudgeLogSoftmaxBackward},
	}
}

// SampleOperations returns every kind of operation, on 6n elements.
func SampleOperations[T ogive.Float](n int) []Operation[T] {
	return append(ElementwiseOperations[T](newFunc("softplus", 0.3), 6*n),
		AxisOperations[T](Tensor{[]int{6, n}, -1}, Tensor{[]int{2, 3, n}, 1}, Tensor{[]int{n, 6}, 1})...)
}
