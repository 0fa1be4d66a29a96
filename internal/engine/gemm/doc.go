// Package gemm multiplies float32 matrices: X, of M×K, by weights of K×N, into a result of M×N.
// In a layer, M is the batch, K the width of the input and N that of the output.
//
// Three words name the pieces:
//
//	block  the part of the result that one task computes, up to 192×512
//	panel  64 columns of the weights. Packed weights lie panel after panel
//	tile   the part of the result that one call of a microkernel keeps in registers, up to 6×64
//
// A microkernel streams a panel from the L2 cache against six rows of X, which it reads where
// they lie. When a block is complete, the epilogue applies the activation while it is still in cache.
//
// Products with little work for each element take other ways: see thin.go, vector.go and gradient.go.
// A [Direct] is for callers that cut up their own work, as attention does.
//
// The order of a sum does not depend on the threads. With packed or transposed weights, which
// are those of inference, it does not depend on M either.
package gemm
