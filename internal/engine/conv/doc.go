// Package conv convolves and pools batches of float32 images that have their channels last.
//
// A convolution is a matrix product with a row for each output pixel and a column for each output channel,
// but its left factor (im2col) is never built. With channels last, each row of a window is contiguous, so a
// microkernel reads it where it lies. Four words name the pieces:
//
//	line   a row of pixels
//	band   some lines of one output image. If their windows reach past the edge, the input is copied with its padding
//	panel  16 or 32 output channels. Packed weights lie panel after panel, each as [window row][window column][input channel][panel]
//	tile   the sums that one call of a microkernel keeps in registers
//
// The gradient of the input is a convolution too, of the output's gradient with the mirrored weights.
// Most 3×3 windows take half the multiplications by Winograd's method, which winograd.go describes,
// and stacked.go has a method for a few output channels.
//
// The order of a sum depends on the shapes alone. That of an output does not depend on the size of the batch.
package conv
