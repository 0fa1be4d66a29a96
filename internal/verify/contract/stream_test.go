package contract

import (
	"slices"
	"testing"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine/kernel"
)

// largeFrom makes data of this many bytes count as large, until the test ends.
func largeFrom(t *testing.T, bytes int) {
	before := kernel.LargeBytes
	kernel.LargeBytes = bytes
	t.Cleanup(func() { kernel.LargeBytes = before })
}

// Large outputs go through loops of their own, which need an aligned start.
func TestStreamingKeepsTheBits(t *testing.T) {
	byType{testStreaming[float32], testStreaming[float64], testStreaming[bf16], testStreaming[f16]}.runOnEachISA(t)
}

func testStreaming[T ogive.Float](t *testing.T) {
	const n = 49_229 // several tasks and a partial vector
	ops := []Operation[T]{roundTrip[T, float32](n), roundTrip[T, float64](n), roundTrip[T, bf16](n), roundTrip[T, f16](n)}
	for _, f := range thoroughly(append(allFuncs(), sampleFormulas()[2]), []ogive.Func{newFunc("relu"), newFunc("gelu"), sampleFormulas()[2]}) {
		ops = append(ops, ElementwiseOperations[T](f, n)...)
	}
	args := Operation[T]{Lengths: slices.Repeat([]int{n + 64}, 5)}.Arguments()
	for i, op := range ops {
		t.Run(op.Name, func(t *testing.T) {
			results := func() [][]T {
				whole := CloneAll(args[:len(op.Lengths)])
				parts := sliceAll(whole, i%37, i%37+n)
				if i%5 == 0 {
					parts[0] = parts[len(parts)-1]
				}
				op.Call(parts)
				return whole
			}
			want := results()
			largeFrom(t, n)
			op.Check(t, "streamed", results(), want)
		})
	}
}

// Passes over large data take their rows in other groups, and long rows start with a part that depends on the address.
func TestLargeLinesKeepTheBits(t *testing.T) {
	byType{testLargeLines[float32], testLargeLines[float64], testLargeLines[bf16], testLargeLines[f16]}.runOnEachISA(t)
}

func testLargeLines[T ogive.Float](t *testing.T) {
	for i, op := range AxisOperations[T](Tensor{[]int{11, 37}, 1}, Tensor{[]int{5, 301}, 1}, Tensor{[]int{3, 1100}, 0}) {
		t.Run(op.Name, func(t *testing.T) {
			args := op.Arguments()
			want := op.Results(args)
			largeFrom(t, 1)
			for j, arg := range args {
				args[j] = append(make([]T, 1+i%15), arg...)[1+i%15:]
			}
			op.Call(args)
			op.Check(t, "large", args, want)
		})
	}
}
