package contract

import (
	"fmt"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

const longestLength = 4097

// lengths go past two of the longest unrolled loop, and then round the sizes of blocks.
func lengths() []int {
	if testing.Short() {
		return []int{0, 1, 2, 3, 5, 8, 15, 17, 31, 63, 129, 271, 1025}
	}
	all := []int{511, 512, 513, 1023, 1024, 1025, 2047, 2049, longestLength}
	for n := range 2*128 + 34 {
		if n < 34 || n%5 == 0 || testkit.Thorough() {
			all = append(all, n)
		}
	}
	return all
}

// An arena places a call's arguments where a stray access shows: each against a
// guard page or a few elements from it, and among elements that must not change.
type arena[T ogive.Float] struct {
	t      *testing.T
	memory [][]T
}

func newArena[T ogive.Float](t *testing.T, size int) arena[T] {
	a := arena[T]{t: t}
	for range 5 {
		a.memory = append(a.memory, testkit.Guarded[T](t, size+2*margin))
	}
	return a
}

const margin = 32

// check calls op at the start of the memory, at its end, and with each argument
// aligned in its own way. It must leave the arguments as want has them.
func (a arena[T]) check(op Operation[T], args, want [][]T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	canary := nearest[T](-77)
	for _, where := range []string{"after a guard page", "before a guard page", "out of alignment"} {
		var placed, borders [][]T
		for i, arg := range args {
			memory, start := a.memory[i], 0
			switch where {
			case "before a guard page":
				start = len(memory) - len(arg)
			case "out of alignment":
				start = (len(arg)*7 + i*5) % margin
			}
			end := start + len(arg)
			placed = append(placed, memory[start:end])
			borders = append(borders, memory[max(start-margin, 0):start], memory[end:min(end+margin, len(memory))])
			copy(placed[i], arg)
		}
		for _, border := range borders {
			for i := range border {
				border[i] = canary
			}
		}
		if fault := testkit.PanicOf(func() { op.Call(placed) }); fault != nil {
			a.t.Fatalf("%s on %d elements %s: %v", op.Name, len(args[0]), where, fault)
		}
		op.Check(a.t, where, placed, want)
		for _, border := range borders {
			if slices.ContainsFunc(border, func(v T) bool { return v != canary }) {
				a.t.Fatalf("%s on %d elements %s wrote outside its slices", op.Name, len(args[0]), where)
			}
		}
	}
}

func TestAnyPartOfASliceEqualsTheWhole(t *testing.T) {
	byType{testParts[float32], testParts[float64], testParts[bf16], testParts[f16]}.runOnEachISA(t)
}

func testParts[T ogive.Float](t *testing.T) {
	rng, size := newRand(), slices.Max(lengths())+100
	var pool [][]T
	for range 5 {
		pool = append(pool, mixed[T](rng, size))
	}
	forEachFunc(t, append(defaultFuncs(), sampleFormulas()...), func(t *testing.T, f ogive.Func) {
		arena := newArena[T](t, size)
		for _, op := range ElementwiseOperations[T](f, size) {
			args := pool[:len(op.Lengths)]
			whole := append(op.Results(args)[:op.Outputs], args[op.Outputs:]...)
			for _, n := range lengths() {
				start := rng.IntN(size - n)
				arena.check(op, sliceAll(args, start, start+n), sliceAll(whole, start, start+n))
			}
		}
	})
}

func sliceAll[T any](args [][]T, start, end int) [][]T {
	parts := make([][]T, len(args))
	for i, a := range args {
		parts[i] = a[start:end]
	}
	return parts
}

func TestShapedOperationsStayInsideTheirSlices(t *testing.T) {
	byType{testInside[float32], testInside[float64], testInside[bf16], testInside[f16]}.runOnEachISA(t)
}

func testInside[T ogive.Float](t *testing.T) {
	tensors := variedTensors()
	for _, n := range lengths() {
		if n < 70 || n%16 <= 1 {
			tensors = append(tensors, Tensor{[]int{n}, 0}, Tensor{[]int{3, n}, 1}, Tensor{[]int{3, n}, 0}, Tensor{[]int{n, 3}, 1})
		}
	}
	arena := newArena[T](t, slices.MaxFunc(tensors, func(a, b Tensor) int { return a.size() - b.size() }).size())
	for _, op := range AxisOperations[T](tensors...) {
		args := op.Arguments()
		arena.check(op, args, append(op.Results(args)[:op.Outputs], args[op.Outputs:]...))
	}
}

func TestInPlaceEqualsOutOfPlace(t *testing.T) {
	byType{testInPlace[float32], testInPlace[float64], testInPlace[bf16], testInPlace[f16]}.runOnEachISA(t)
}

func testInPlace[T ogive.Float](t *testing.T) {
	ops := AxisOperations[T](variedTensors()...)
	for _, f := range append(defaultFuncs(), sampleFormulas()[2:]...) {
		for _, n := range sized([]int{1, 37, 2100}, []int{150}) {
			ops = append(ops, ElementwiseOperations[T](f, n)...)
		}
	}
	for _, op := range ops {
		args := op.Arguments()
		want := op.Results(args)[:op.Outputs]
		for _, homes := range aliasings(op.Lengths, op.Outputs) {
			got := CloneAll(args)
			for output, home := range homes {
				got[output] = got[home]
			}
			op.Call(got)
			op.Check(t, fmt.Sprint("with its outputs in the arguments ", homes), got, want)
		}
	}
}

// aliasings lists every way to give each of the first outputs arguments a home:
// itself, or an input of its length that no other output has.
func aliasings(lengths []int, outputs int) [][]int {
	all := [][]int{nil}
	for output := range outputs {
		var longer [][]int
		for _, homes := range all {
			for home, n := range lengths {
				if home == output || home >= outputs && n == lengths[output] && !slices.Contains(homes, home) {
					longer = append(longer, append(slices.Clone(homes), home))
				}
			}
		}
		all = longer
	}
	return all
}

func TestSmallCallsDoNotAllocate(t *testing.T) {
	testkit.SkipUnderRace(t, "sync.Pool then drops buffers at random")
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection empties sync.Pool
	byType{testAllocations[float32], testAllocations[float64], testAllocations[bf16], testAllocations[f16]}.runOnEachISA(t)
}

func testAllocations[T ogive.Float](t *testing.T) {
	check := func(name string, call func()) {
		t.Helper()
		if n := testing.AllocsPerRun(3, call); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
	for _, n := range []int{16, sized(4000, 400)} {
		a, b, c, d := make([]T, n), make([]T, n), normals[T](newRand(), n, 1), make([]T, n)
		for _, pair := range namedPairs[T]() {
			check(pair.f.String(), func() {
				pair.forward(a, c)
				pair.backward(a, d, c)
				ogive.Forward(pair.f, a, c)
				ogive.Backward(pair.f, a, d, c)
				ogive.Gated(pair.f, a, c, d)
				ogive.GatedBackward(pair.f, a, b, d, c, d)
			})
		}
		for _, f := range sampleFormulas() {
			check(f.String(), func() { ogive.GatedBackward(f, a, b, d, c, d); ogive.Forward(f, a, c); ogive.Backward(f, a, d, c) })
		}
		singles, doubles, halves := make([]float32, n), make([]float64, n), make([]f16, n)
		check("Convert", func() { ogive.Convert(singles, c); ogive.Convert(doubles, c); ogive.Convert(halves, c) })

		// Each shape is made inside the call, so one that escapes counts.
		for _, rows := range []int{1, 4, n / 4} {
			for axis, along := range []int{rows, n / rows} {
				name := fmt.Sprintf(" on axis %d of %d×%d", axis, rows, n/rows)
				check("Softmax"+name, func() { ogive.Softmax(a, c, []int{rows, n / rows}, axis) })
				check("SoftmaxBackward"+name, func() { ogive.SoftmaxBackward(b, c, a, []int{rows, n / rows}, axis) })
				check("LogSoftmax"+name, func() { ogive.LogSoftmax(a, c, []int{rows, n / rows}, axis) })
				check("LogSoftmaxBackward"+name, func() { ogive.LogSoftmaxBackward(b, c, a, []int{rows, n / rows}, axis) })
				check("PReLU"+name, func() { ogive.PReLU(a, c, d[:along], []int{rows, n / rows}, axis) })
				check("PReLUBackward"+name, func() { ogive.PReLUBackward(a, b[:along], c, c, d[:along], []int{rows, n / rows}, axis) })
			}
		}
	}
}
