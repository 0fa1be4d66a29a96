// Package conv convolves and pools batches of float32 images that have their channels last.
//
// A convolution is a matrix product with a row for each output pixel, a column for each output channel, and a term for each
// element of the window. Its left factor (im2col) is never built: a microkernel reads the image in place, and adds
// the offset of a pixel to that of a term, each from a table. Four words name the pieces:
//
//	line   a row of pixels
//	band   some lines of one output image, or some whole images. If windows reach past the edge, its input is copied with the padding
//	panel  up to four vectors of columns. Packed weights lie panel after panel, each as [window row][input channel][window column][panel]
//	tile   the sums that a microkernel keeps in registers: a panel of up to eight rows
//
// The gradient of the input is a convolution too, of the output's gradient with the mirrored weights. That of the weights
// is the same product with the two tables exchanged. Most 3×3 windows take half the multiplications by Winograd's
// method (winograd.go), and where few channels would leave lanes idle, a row joins several pixels (join.go).
//
// The order of a sum depends on the shapes alone. That of an output does not depend on the size of the batch.
package conv
