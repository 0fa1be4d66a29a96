package nn

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Linear computes x·Wᵀ + b, with weights W of shape [out, in].
//
// A new Linear is frozen: it holds its weights packed for inference. Train and Backward
// thaw it. Its weights are then plain float32, which Forward packs in each call, with the
// same bits but more slowly, until Freeze.
type Linear struct {
	Module
	in, out int
	weight  *weightMatrix
	bias    Parameter // empty if there is none
}

// NewLinear returns a Linear with weights from init and a bias of 0.
func NewLinear(in, out int, init Init, rng *rand.Rand) *Linear {
	weight := make([]float32, weightCount(in, out))
	init(weight, in, out, rng)
	return LinearFrom(in, out, weight, make([]float32, out))
}

// LinearFrom returns a Linear with a copy of weight, of shape [out, in], and of
// bias, which may be nil. BFloat16 and Float16 weights stay at 16 bits unless
// training changes them; the arithmetic is always float32.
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
	readPart, failure := untilFailure(read)
	l := newLinear(gemm.Source[T]{Rows: in, Columns: out, Transposed: !transposed, Read: readPart}, bias)
	if err := failure(); err != nil {
		return nil, err
	}
	return l, nil
}

func newLinear[T ogive.Float](weight gemm.Source[T], bias []float32) *Linear {
	if count := weightCount(weight.Rows, weight.Columns); weight.Read == nil && len(weight.Data) != count {
		panic(fmt.Sprintf("ogive: %d weights for %d inputs and %d outputs", len(weight.Data), weight.Rows, weight.Columns))
	}
	if bias != nil && len(bias) != weight.Columns {
		panic(fmt.Sprintf("ogive: %d biases for %d outputs", len(bias), weight.Columns))
	}
	return linearOn(newWeightMatrix(weight), bias)
}

// linearOn returns a Linear with a copy of bias, whose weights other layers may share.
func linearOn(weight *weightMatrix, bias []float32) *Linear {
	l := &Linear{in: weight.in, out: weight.out, weight: weight}
	l.addWeights("weight", weight, l.out, l.in)
	if bias != nil {
		l.bias = l.AddParameter("bias", l.out)
		copy(l.bias.Value, bias)
	}
	return l
}

// WithoutBias removes the bias from l, as bias=False does in PyTorch, and returns l.
func (l *Linear) WithoutBias() *Linear {
	l.remove("bias")
	l.bias = Parameter{}
	return l
}

func weightCount(in, out int) int {
	if in < 1 || out < 1 || in > math.MaxInt/2/out {
		panic(fmt.Sprintf("ogive: a Linear cannot have %d inputs and %d outputs", in, out))
	}
	return in * out
}

// Dims returns the widths of the input and the output.
func (l *Linear) Dims() (in, out int) { return l.in, l.out }

// Forward sets dst to x·Wᵀ + b.
func (l *Linear) Forward(dst, x []float32) {
	rowsOf(dst, x, l.in, l.out)
	project(dst, x, l.in, l.affine())
}

// affine returns the map from x to the output.
func (l *Linear) affine() gemm.Affine {
	return gemm.Affine{Weights: l.weight.operand(), Bias: l.bias.Value}
}

// project stores f of each row of x in dst, which may be x.
func project(dst, x []float32, width int, f gemm.Affine) {
	if len(x) == 0 || !sameSlice(dst, x) {
		gemm.Product{X: gemm.Dense(x, width), Affine: f}.Store(dst)
		return
	}
	scratch := memory.Borrow()
	size := min(gemm.BlockRows*width, len(x))
	copied := memory.Take[float32](scratch, size)
	for first := 0; first < len(x); first += size {
		n := copy(copied, x[first:])
		project(dst[first:][:n], copied[:n], width, f)
	}
	scratch.Release()
}

// Train is Forward, and unpacks the weights for training if the layer is frozen.
func (l *Linear) Train(dst, x []float32, _ *rand.Rand) {
	rowsOf(dst, x, l.in, l.out)
	l.train(dst, l.BeginTrain(dst, x))
}

// train is Train for a layer that holds l and does the checks itself.
func (l *Linear) train(dst, x []float32) {
	l.weight.thaw()
	project(dst, x, l.in, l.affine())
}

// Backward adds to the gradients of W and b, and sets dx, unless it is nil, to dy·W.
func (l *Linear) Backward(dx, dy, x []float32) {
	checkGradients(dx, dy, x, l.in, l.out)
	l.backward(dx, dy, l.inputForBackward(x))
}

// backward is Backward for a layer that holds l and does the checks itself.
func (l *Linear) backward(dx, dy, x []float32) {
	_, dweight := l.weight.thaw()
	gemm.Product{X: gemm.Dense(dy, l.out).T(), Affine: gemm.Affine{Weights: gemm.Live(gemm.Dense(x, l.in))}}.AddTo(dweight)
	if l.bias.Grad != nil {
		scratch := memory.Borrow()
		sums := memory.Take[float32](scratch, l.out)
		engine.ColumnSums(sums, dy)
		engine.Accumulate(l.bias.Grad, sums)
		scratch.Release()
	}
	if dx != nil {
		project(dx, dy, l.out, l.inputGradient())
	}
}

// inputGradient returns the map from dy to dx.
func (l *Linear) inputGradient() gemm.Affine {
	weight, _ := l.weight.thaw()
	return gemm.Affine{Weights: gemm.Live(gemm.Dense(weight, l.in))}
}
