package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Linear computes x·Wᵀ + b, with weights W of shape [out, in].
//
// A new Linear is frozen: it holds its weights packed for inference. Parameters,
// Train and Backward thaw it, so that Forward sees every later change to the
// weights, with the same bits but at the cost of packing them in each call.
type Linear struct {
	in, out      int
	affine       gemm.Affine
	weight, bias Parameter // empty until the layer thaws
}

// NewLinear returns a Linear with weights from init and a bias of 0.
func NewLinear(in, out int, init Init, rng *rand.Rand) *Linear {
	weight := make([]float32, weightCount(in, out))
	init(weight, in, out, rng)
	return LinearFrom(in, out, weight, make([]float32, out))
}

// LinearFrom returns a Linear with a copy of weight, of shape [out, in], and of
// bias, which may be nil. BFloat16 and Float16 weights stay at 16 bits until the
// layer thaws; the arithmetic is always float32.
func LinearFrom[T ogive.Float](in, out int, weight []T, bias []float32) *Linear {
	return newLinear(gemm.Source[T]{Data: weight, Rows: in, Columns: out, Transposed: true}, bias)
}

// LinearFromTransposed is [LinearFrom] for a weight of shape [in, out], as Keras,
// JAX and GPT-2 store it.
func LinearFromTransposed[T ogive.Float](in, out int, weight []T, bias []float32) *Linear {
	return newLinear(gemm.Source[T]{Data: weight, Rows: in, Columns: out}, bias)
}

// ReadLinear is [LinearFrom], or [LinearFromTransposed] if transposed, for a weight that is
// never whole in memory. read must fill dst with its elements from index first on, and is
// called from several goroutines at once. ReadLinear returns the first error of those calls.
func ReadLinear[T ogive.Float](in, out int, transposed bool, read func(dst []T, first int) error, bias []float32) (*Linear, error) {
	var failure atomic.Pointer[error]
	l := newLinear(gemm.Source[T]{Rows: in, Columns: out, Transposed: !transposed, Read: func(dst []T, first int) {
		if failure.Load() != nil {
			return
		}
		if err := read(dst, first); err != nil {
			failure.CompareAndSwap(nil, &err)
		}
	}}, bias)
	if err := failure.Load(); err != nil {
		return nil, *err
	}
	return l, nil
}

func newLinear[T ogive.Float](weight gemm.Source[T], bias []float32) *Linear {
	in, out := weight.Rows, weight.Columns
	if count := weightCount(in, out); weight.Read == nil && len(weight.Data) != count {
		panic(fmt.Sprintf("ogive: %d weights for %d inputs and %d outputs", len(weight.Data), in, out))
	}
	if bias != nil && len(bias) != out {
		panic(fmt.Sprintf("ogive: %d biases for %d outputs", len(bias), out))
	}
	return &Linear{in: in, out: out, affine: gemm.Affine{Weights: weight.Pack(), Bias: slices.Clone(bias)}}
}

func weightCount(in, out int) int {
	if in < 1 || out < 1 || in > math.MaxInt/out {
		panic(fmt.Sprintf("ogive: a Linear cannot have %d inputs and %d outputs", in, out))
	}
	return in * out
}

// Dims returns the widths of the input and the output.
func (l *Linear) Dims() (in, out int) { return l.in, l.out }

// Forward sets dst to x·Wᵀ + b.
func (l *Linear) Forward(dst, x []float32) {
	rowsOf(dst, x, l.in, l.out)
	project(dst, x, l.in, l.affine)
}

// project stores f of each row of x in dst, which may be x.
func project(dst, x []float32, width int, f gemm.Affine) {
	if memory.ExtentOf(dst) != memory.ExtentOf(x) {
		gemm.Product{X: gemm.Dense(x, width), Affine: f}.Store(dst)
		return
	}
	buffer := memory.Borrow()
	size := min(gemm.BlockRows*width, len(x))
	room := memory.Take[float32](buffer, size)
	for first := 0; first < len(x); first += size {
		n := copy(room, x[first:])
		project(dst[first:][:n], room[:n], width, f)
	}
	buffer.Release()
}

// Train is Forward, on a layer that it thaws.
func (l *Linear) Train(dst, x []float32, _ *rand.Rand) {
	l.thaw()
	l.Forward(dst, x)
}

// Backward adds to the gradients of W and b, and sets dx, unless it is nil, to dy·W.
func (l *Linear) Backward(dx, dy, x []float32) {
	checkGradients(dx, dy, x, l.in, l.out)
	l.learn(dy, x)
	if dx != nil {
		project(dx, dy, l.out, l.backward())
	}
}

func checkGradients(dx, dy, x []float32, in, out int) {
	rows := len(x) / in
	if rows*in != len(x) || int64(len(dy)) != int64(rows)*int64(out) {
		rowsOf(dy, x, in, out) // for its message
	}
	if dx != nil {
		sameRows(dx, x, in)
		rowsOf(dx, dy, out, in)
	}
}

// learn adds to the gradients of the parameters.
func (l *Linear) learn(dy, x []float32) {
	l.thaw()
	gemm.Product{X: gemm.Dense(dy, l.out).T(), Affine: gemm.Affine{Weights: gemm.Live(gemm.Dense(x, l.in))}}.AddTo(l.weight.Grad)
	if l.bias.Grad != nil {
		buffer := memory.Borrow()
		sums := memory.Take[float32](buffer, l.out)
		engine.ColumnSums(sums, dy)
		engine.Accumulate(l.bias.Grad, sums)
		buffer.Release()
	}
}

// backward returns the map from dy to dx of a layer that has thawed.
func (l *Linear) backward() gemm.Affine {
	return gemm.Affine{Weights: gemm.Live(gemm.Dense(l.weight.Value, l.in))}
}

// Parameters returns "weight" and, if there is one, "bias". It thaws the layer.
func (l *Linear) Parameters() []Parameter {
	l.thaw()
	if l.bias.Value == nil {
		return []Parameter{l.weight}
	}
	return []Parameter{l.weight, l.bias}
}

func (l *Linear) thaw() {
	if l.weight.Value == nil {
		l.weight = Parameter{"weight", make([]float32, l.in*l.out), make([]float32, l.in*l.out), []int{l.out, l.in}}
		l.affine.Weights.UnpackTransposed(l.weight.Value)
		if l.affine.Bias != nil {
			l.bias = Parameter{"bias", l.affine.Bias, make([]float32, l.out), []int{l.out}}
		}
	}
	l.affine.Weights = gemm.Live(gemm.Dense(l.weight.Value, l.in).T())
}

// Freeze packs the weights for inference. It is a promise not to write to them
// until the layer next thaws.
func (l *Linear) Freeze() {
	if l.affine.Weights.IsLive() {
		l.affine.Weights = gemm.Source[float32]{Data: l.weight.Value, Rows: l.in, Columns: l.out, Transposed: true}.Pack()
	}
}
