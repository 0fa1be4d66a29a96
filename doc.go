// Package ogive provides the activation functions of neural networks, forward
// and backward, as vector code that needs only a plain go build.
//
// Each built-in activation has a pair of functions, such as [GELU] and [GELUBackward].
// A [Func] is an activation chosen at run time, for [Forward], [Backward] and [Gated]:
// [Parse] makes one from a name, or from any formula such as "x + sin(x)^2".
// [Softmax], [LogSoftmax] and [PReLU] work along an axis of row-major data. All take
// float32, float64, [BFloat16] and [Float16].
//
// Package nn has the layers around them, optim the optimisers, and hf pretrained models.
//
// In these comments, σ is the logistic sigmoid, and Φ and φ are the standard normal
// distribution and density.
//
// # Slices
//
// Outputs come first. An output may be the very slice of an input. Unequal
// lengths, a partial overlap, two outputs that overlap, a shape that does not fit
// the data and a meaningless parameter all panic before anything is written.
//
// All functions are safe for concurrent use. Small calls allocate nothing; large
// ones use up to GOMAXPROCS threads, or [SetMaxThreads], with the same results as one.
// Inside a testing/synctest bubble they stay on the calling goroutine.
//
// # Accuracy
//
// Errors are measured from the mathematical function, in units in the last place
// (ULP): at most 4 for values and 8 for derivatives, for every float32 input,
// except where a function names an absolute bound for its dip below zero. In float64,
// and where a parameter scales x, the bound may hold for an input that is 1 or 2 ULP from x
// instead. The 16-bit types get the float32 result, rounded once. Unless the data is
// float64, parameters are first rounded to float32. In a formula, the bounds hold for
// each operation, and not for the whole.
//
// NaN gives NaN, and ±Inf gives the function's limit. A result below the smallest
// normal number may be 0. On one instruction set, a result depends on its input
// alone, not on its position in the slice. The whole contract is in
// docs/accuracy.md.
package ogive

import "github.com/ogive-go/ogive/internal/engine/isa"

//go:generate go run ./internal/gen

// ISA returns the instruction set in use: "avx512", "avx2", "neon" or
// "portable". It is the best that the CPU has, unless the environment variable
// OGIVE_ISA names a lower one when the program starts.
func ISA() string { return isa.Current().String() }
