package nn

import (
	"fmt"
	"math/rand/v2"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Residual adds its input to the output of a chain of layers: x + f(x). Their tensors are
// named as in a [Sequential].
type Residual struct {
	Module
	body *Sequential
}

// NewResidual returns a residual connection around the layers, which together must keep the width.
func NewResidual(layers ...Layer) *Residual {
	r := &Residual{body: NewSequential(layers...)}
	if in, out := r.body.Dims(); in != out {
		panic(fmt.Sprintf("ogive: a Residual cannot add rows of %d to rows of %d", in, out))
	}
	r.AddLayer("", r.body)
	return r
}

// Layers returns the layers inside the connection, in order.
func (r *Residual) Layers() []Layer { return r.body.Layers() }

// Dims returns the width of a whole example, which is the same for the input and the output.
func (r *Residual) Dims() (in, out int) { return r.body.Dims() }

// Positions returns the number of tokens or pixels in an example of input and of output.
func (r *Residual) Positions() (in, out int) { return r.body.Positions() }

// Forward sets dst to x plus the layers' output.
func (r *Residual) Forward(dst, x []float32) {
	width := r.body.width(0)
	size := min(r.body.groupRows, sameRows(dst, x, width)) * width
	scratch := memory.Borrow()
	buffer := memory.Take[float32](scratch, size)
	for from := 0; from < len(x); from += size {
		to := min(from+size, len(x))
		r.body.Forward(buffer[:to-from], x[from:to])
		engine.Combine(dst[from:to], x[from:to], buffer, 1, 1)
	}
	scratch.Release()
}

// Train sets dst to x plus the layers' output in training.
func (r *Residual) Train(dst, x []float32, rng *rand.Rand) {
	sameRows(dst, x, r.body.width(0))
	x = r.BeginTrain(dst, x)
	r.body.Train(dst, x, rng)
	engine.Accumulate(dst, x)
}

// Backward adds to the gradients of the layers, and sets dx, unless it is nil, to dy plus theirs.
func (r *Residual) Backward(dx, dy, x []float32) {
	checkGradients(dx, dy, x, r.body.width(0), r.body.width(0))
	x = r.BeginBackward(x)
	if dx == nil {
		r.body.Backward(nil, dy, x)
		return
	}
	scratch := memory.Borrow()
	dbody := dx
	if sameSlice(dx, dy) {
		dbody = memory.Take[float32](scratch, len(dx))
	}
	r.body.Backward(dbody, dy, x)
	engine.Combine(dx, dbody, dy, 1, 1)
	scratch.Release()
}
