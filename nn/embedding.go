package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/ogive-go/ogive"
	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// Embedding maps each id to a row of its "weight", of shape [count, dim].
//
// As a [Layer] it takes ids as float32 numbers, which are exact for the 2²⁴ rows that a table may have.
type Embedding struct {
	Module
	table *weightMatrix
}

// NewEmbedding returns a table of count rows of dim features. init fills it as it would the weights of
// a Linear from dim to count. PyTorch's default is [FixedNormal](1), and GPT-2's is FixedNormal(0.02).
func NewEmbedding(count, dim int, init Init, rng *rand.Rand) *Embedding {
	checkTableSize(count, dim)
	weight := make([]float32, count*dim)
	init(weight, dim, count, rng)
	return EmbeddingFrom(count, dim, weight)
}

// EmbeddingFrom returns an Embedding with a copy of weight, of shape [count, dim]. BFloat16
// and Float16 weights stay at 16 bits unless training changes them.
func EmbeddingFrom[T ogive.Float](count, dim int, weight []T) *Embedding {
	checkTableSize(count, dim)
	if len(weight) != count*dim {
		panic(fmt.Sprintf("ogive: %d weights for %d rows of %d", len(weight), count, dim))
	}
	return embeddingOn(newWeightsIn(rowLayout, gemm.Source[T]{Data: weight, Rows: dim, Columns: count, Transposed: true}))
}

// ReadEmbedding is [EmbeddingFrom] for a weight that is never whole in memory. read is as for [ReadLinear].
func ReadEmbedding[T ogive.Float](count, dim int, read func(dst []T, first int) error) (*Embedding, error) {
	checkTableSize(count, dim)
	readPart, failure := untilFailure(read)
	table := newWeightsIn(rowLayout, gemm.Source[T]{Read: readPart, Rows: dim, Columns: count, Transposed: true})
	if err := failure(); err != nil {
		return nil, err
	}
	return embeddingOn(table), nil
}

// TiedEmbedding returns an Embedding whose table is the weight of l, as [Embedding.TiedLinear] does the
// other way round. For a large table it is the better way, since the weights need not be packed again.
func (l *Linear) TiedEmbedding() *Embedding {
	checkTableSize(l.out, l.in)
	return embeddingOn(l.weight)
}

func checkTableSize(count, dim int) {
	checkRange("the number of embeddings", float64(count), 1, 1<<24)
	checkRange("the number of features", float64(dim), 1, float64(math.MaxInt/2/count))
}

func embeddingOn(table *weightMatrix) *Embedding {
	e := &Embedding{table: table}
	e.addWeights("weight", e.table, e.Count(), e.Dim())
	return e
}

// FixedNormal returns an Init that draws normal weights with the given standard deviation, whatever the widths.
func FixedNormal(deviation float64) Init {
	checkRange("standard deviation", deviation, 0, math.MaxFloat32)
	return func(weight []float32, _, _ int, rng *rand.Rand) { fillNormal(weight, deviation, rng) }
}

// TiedLinear returns a Linear without a bias, from Dim features to Count logits, whose weights
// are the table itself. They are held once, and both layers add to their one gradient.
// The table is then packed for the product, which slows the lookups of a frozen Embedding.
func (e *Embedding) TiedLinear() *Linear {
	e.table.usePanels()
	return linearOn(e.table, nil)
}

// Count returns the number of rows in the table.
func (e *Embedding) Count() int { return e.table.out }

// Dim returns the number of features in a row.
func (e *Embedding) Dim() int { return e.table.in }

// Dims returns 1, for an id, and Dim.
func (e *Embedding) Dims() (in, out int) { return 1, e.Dim() }

// Lookup sets dst to the rows of the ids. It panics if an id is out of range.
func (e *Embedding) Lookup(dst []float32, ids []int) {
	if len(dst)%e.Dim() != 0 || len(dst)/e.Dim() != len(ids) {
		panic(fmt.Sprintf("ogive: %d elements do not make %d rows of %d", len(dst), len(ids), e.Dim()))
	}
	for _, id := range ids {
		if id < 0 || id >= e.Count() {
			e.refuse(id)
		}
	}
	const elementsPerNanosecond = 8
	parallel.Do(lookupJob{e.table.current(), dst, ids, e.Dim()}, intmath.CeilDiv(len(ids), idsPerTask), time.Duration(len(dst)/elementsPerNanosecond))
}

func (e *Embedding) refuse(id any) {
	panic(fmt.Sprintf("ogive: an id must be a whole number from 0 to %d, but is %v", e.Count()-1, id))
}

const idsPerTask = 32

type lookupJob struct {
	table *form
	dst   []float32
	ids   []int
	dim   int
}

func (j lookupJob) Run(task int) {
	first := task * idsPerTask
	j.table.lookUp(j.dst[first*j.dim:], j.ids[first:min(first+idsPerTask, len(j.ids))], j.dim)
}

// idsIn returns x as whole numbers, in scratch.
func (e *Embedding) idsIn(scratch *memory.Scratch, x []float32) []int {
	ids := memory.Take[int](scratch, len(x))
	for i, id := range x {
		if ids[i] = int(id); float32(ids[i]) != id || id < 0 || ids[i] >= e.Count() {
			e.refuse(id)
		}
	}
	return ids
}

// Forward is Lookup for the ids in x.
func (e *Embedding) Forward(dst, x []float32) {
	rowsOf(dst, x, 1, e.Dim())
	scratch := memory.Borrow()
	e.Lookup(dst, e.idsIn(scratch, x))
	scratch.Release()
}

// Train is Forward, and unpacks the table for training if it is frozen.
func (e *Embedding) Train(dst, x []float32, _ *rand.Rand) {
	rowsOf(dst, x, 1, e.Dim())
	e.table.thaw()
	e.Forward(dst, e.BeginTrain(dst, x))
}

// Backward adds each row of dy to the gradient of its id's row. Ids have no gradient, so dx, unless it is nil, is set to 0.
func (e *Embedding) Backward(dx, dy, x []float32) {
	checkGradients(dx, dy, x, 1, e.Dim())
	scratch := memory.Borrow()
	_, grad := e.table.thaw()
	for i, id := range e.idsIn(scratch, e.inputForBackward(x)) {
		engine.Accumulate(tileOf(grad, id, e.Dim()), tileOf(dy, i, e.Dim()))
	}
	clear(dx)
	scratch.Release()
}
