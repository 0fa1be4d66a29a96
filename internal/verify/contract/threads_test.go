package contract

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/verify/testkit"
)

// threadedOperations are large enough for threads, and no multiple of any chunk.
func threadedOperations[T ogive.Float]() []Operation[T] {
	n := sized(300_007, 140_009)
	tensors := []Tensor{{[]int{n / 1001, 1001}, 1}, {[]int{3, 7, n / 21}, 1}}
	if testkit.Thorough() {
		tensors = append(tensors, Tensor{[]int{n}, 0}, Tensor{[]int{n / 10, 10}, 1}, Tensor{[]int{n / 37, 37}, 0})
	}
	ops := append(ElementwiseOperations[T](newFunc("gelu"), n), AxisOperations[T](tensors...)...)
	return append(append(ops, roundTrip[T, f16](n)), ElementwiseOperations[T](sampleFormulas()[2], n)...)
}

func TestBitsDoNotDependOnGOMAXPROCS(t *testing.T) {
	tests := byType{testThreadCounts[float32], testThreadCounts[float64], testThreadCounts[bf16], testThreadCounts[f16]}
	thoroughly(tests.runOnEachISA, byType{float32: tests.float32, bfloat16: tests.bfloat16}.run)(t)
}

func testThreadCounts[T ogive.Float](t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, op := range threadedOperations[T]() {
		args := op.Arguments()
		runtime.GOMAXPROCS(1)
		want := op.Results(args)[:op.Outputs]
		for _, threads := range sized([]int{2, 7}, []int{3}) {
			runtime.GOMAXPROCS(threads)
			op.Check(t, fmt.Sprintf("on %d threads", threads), op.Results(args), want)
		}
	}
}

// Large calls are cut into chunks even on one thread.
func TestOneCallEqualsManySmallOnes(t *testing.T) {
	byType{testChunks[float32], testChunks[float64], testChunks[bf16], testChunks[f16]}.runOnEachISA(t)
}

func testChunks[T ogive.Float](t *testing.T) {
	const piece = 1000
	n := thoroughly(300, 70) * piece
	large := append(ElementwiseOperations[T](newFunc("leaky_relu"), n), SoftmaxOperations[T](n, []int{n / 50, 50}, 1)...)
	small := append(ElementwiseOperations[T](newFunc("leaky_relu"), piece), SoftmaxOperations[T](piece, []int{piece / 50, 50}, 1)...)
	for i, op := range large {
		args := op.Arguments()
		got := op.Results(args)
		for start := 0; start < n; start += piece {
			small[i].Call(sliceAll(args, start, start+piece))
		}
		op.Check(t, "in one call", got, args)
	}
}

func TestManyCallersAtOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	byType{float32: testCallers[float32], float16: testCallers[f16]}.run(t)
}

func testCallers[T ogive.Float](t *testing.T) {
	var callers sync.WaitGroup
	start := make(chan struct{})
	for _, op := range append(threadedOperations[T](), SampleOperations[T](50)...) {
		args := op.Arguments()
		want := op.Results(args)
		for range 2 {
			// Both callers read the same inputs.
			own := append(CloneAll(args[:op.Outputs]), args[op.Outputs:]...)
			callers.Go(func() {
				<-start
				for range thoroughly(3, 1) {
					op.Call(own)
					for i := range op.Outputs {
						if err := mismatch(own[i], want[i], identical); err != nil {
							t.Errorf("%s: in output %d, %v", op.Name, i, err)
						}
					}
				}
			})
		}
	}
	close(start)
	callers.Wait()
}
