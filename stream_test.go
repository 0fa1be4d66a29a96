package ogive_test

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
	const n = 3*kernel.StreamLength + 77
	ops := []operation[T]{roundTrip[T, float32](n), roundTrip[T, float64](n), roundTrip[T, bf16](n), roundTrip[T, f16](n)}
	for _, f := range sized(allFuncs(), []ogive.Func{newFunc("relu"), newFunc("gelu")}) {
		ops = append(ops, elementwiseOperations[T](f, n)...)
	}
	args := operation[T]{lengths: slices.Repeat([]int{n + 64}, 5)}.arguments()
	for i, op := range ops {
		t.Run(op.name, func(t *testing.T) {
			results := func() [][]T {
				whole := cloneAll(args[:len(op.lengths)])
				parts := sliceAll(whole, i%37, i%37+n)
				if i%5 == 0 {
					parts[0] = parts[len(parts)-1]
				}
				op.call(parts)
				return whole
			}
			want := results()
			largeFrom(t, n)
			op.check(t, "streamed", results(), want)
		})
	}
}

// Passes over large data take their rows in other groups, and long rows start with a part that depends on the address.
func TestLargeLinesKeepTheBits(t *testing.T) {
	byType{testLargeLines[float32], testLargeLines[float64], testLargeLines[bf16], testLargeLines[f16]}.runOnEachISA(t)
}

func testLargeLines[T ogive.Float](t *testing.T) {
	for i, op := range shapedOperations[T](tensor{[]int{11, 37}, 1}, tensor{[]int{5, 301}, 1}, tensor{[]int{3, 1100}, 0}) {
		t.Run(op.name, func(t *testing.T) {
			args := op.arguments()
			want := op.results(args)
			largeFrom(t, 1)
			for j, arg := range args {
				args[j] = append(make([]T, 1+i%15), arg...)[1+i%15:]
			}
			op.call(args)
			op.check(t, "large", args, want)
		})
	}
}
