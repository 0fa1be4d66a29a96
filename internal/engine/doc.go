// Package engine runs kernels over slices, for the root package, the layers, the
// optimisers and the matrix product. It cuts a call into tasks for the threads, converts
// 16-bit data, and picks each kernel for the type and the instruction set.
//
// Its callers check what users give them: that lengths agree, and that an output is either
// an input or apart from it. The float32 arithmetic for layers also slices each input to the
// length of the output, so that a mistake there panics instead of reading past the end.
package engine
