// Package nn provides float32 layers and losses, forward and backward, with PyTorch's
// names, weight layout and semantics.
//
// It has what perceptrons, convolutional networks and Transformers are made of: [Linear],
// [FeedForward], [Conv2d], [MultiheadAttention], [Embedding], norms, dropout and any [Activation].
// [Sequential] and [Residual] join them.
//
// Data are row-major, one row per example, and a slice holds a whole number of
// rows. Outputs come first. A length or a setting that does not fit panics,
// with a message that starts "ogive:".
//
// # Inference
//
// Forward is PyTorch's eval mode. It is safe for concurrent use, allocates nothing
// once warm, and needs scratch memory that does not grow with the batch. On one
// instruction set, a row's bits are the same alone, in any batch and on any number of threads.
//
// # Training
//
// There is no autograd. Train is the forward pass of training mode, and Backward,
// called next with the same input, adds to the gradient of each [Parameter]. A layer
// remembers only its last Train: given another input, Backward is either right or panics.
// One goroutine trains a layer at a time. All randomness comes from the generator that
// the caller passes in, and no result depends on the number of threads. Package optim
// has the optimisers. After the last step, Freeze gives back the memory of training.
//
// # Saving
//
// [Save] and [Load] use the safetensors files of PyTorch's state_dict. [State] gives
// the same tensors in memory.
//
// # New layers
//
// Any type with the methods of [Layer] will do. One that embeds [Module] gets its
// parameters, freezing and saving from that.
package nn
