package attention

import (
	"time"

	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// Backward sets grad to the gradients of the inputs, for texts of one length. out and stats are
// those of Forward, and dout, which has the stride of out, is its gradient. The probabilities are computed again.
func (c *Config) Backward(grad Inputs, dout, out gemm.View, stats []float32, in Inputs, texts, length int) {
	const timesForward = 2
	work := timesForward * c.work(span{0, length}, length) * time.Duration(texts)
	parallel.Do(backwardJob{c, grad, in, dout, out, stats, length}, texts*c.KeyValueHeads, work)
}

// A backwardJob has a task for each text and each head of keys and values, so no two add to the same gradient.
type backwardJob struct {
	*Config
	grad, in  Inputs
	dout, out gemm.View
	stats     []float32
	length    int
}

// A backwardTask holds one page at a time.
type backwardTask struct {
	*Config
	workspace
	dscores, dots []float32

	keys, values   panels
	keyRows        strips
	dkeys, dvalues gemm.View // from the start of the text
	written        int       // the keys before this one have a gradient to add to
}

func (j backwardJob) Run(task int) {
	origin, head := task/j.KeyValueHeads*j.length, task%j.KeyValueHeads
	group, size, height := j.group(), j.HeadSize, j.rowsPerBlock(j.length)
	in, grad := j.head(j.in, origin, head), j.head(j.grad, origin, head)
	if j.length == 1 { // the output is the value, whatever the query and the key are
		dvalue := grad.V.Data[:size]
		clear(grad.Q.Data[:group*size])
		clear(grad.K.Data[:size])
		clear(dvalue)
		for member := range group {
			kernel.Combine(dvalue, dvalue, j.dout.From(origin, (head*group+member)*size).Data, 1, 1, false)
		}
		return
	}
	scratch := memory.Borrow()
	take := func(n int) []float32 { return memory.Take[float32](scratch, n) }
	t := backwardTask{
		Config: j.Config, workspace: j.newWorkspace(scratch), dscores: take(blockRows * scoreStride), dots: take(blockRows),
		keys: take(PageKeys * size), values: take(PageKeys * size), dkeys: grad.K, dvalues: grad.V,
	}
	keyBuffer := take(stripsSize(size))

	for first := 0; first < j.length; first += PageKeys {
		page := span{first, min(first+PageKeys, j.length)}
		t.keys.fill(in.K.From(first, 0), page.count(), size)
		t.values.fill(in.V.From(first, 0), page.count(), size)
		t.keyRows = stripsOf(keyBuffer, in.K.From(first, 0), page.count(), size, group*j.length)
		for member := range group {
			for row := 0; row < j.length; row += height {
				b := block{q: in.Q.From(row, member*size), rows: min(height, j.length-row), head: head*group + member, length: j.length}
				if b.queries = (span{row, row + b.rows}); j.meet(&b, page) {
					rowMax, sum := j.statsOf(j.stats, b.head, origin+row)
					t.differentiate(grad.Q.From(row, member*size), j.dout.From(origin+row, b.head*size), j.out.From(origin+row, b.head*size), rowMax, sum, &b)
				}
			}
		}
	}
	scratch.Release()
}

// differentiate adds the share of one block and one page to the three gradients.
func (t *backwardTask) differentiate(dq, dout, out gemm.View, rowMax, sum []float32, b *block) {
	size, lines := t.HeadSize, b.lines()
	t.score(&t.workspace, b, t.keys, false)
	t.values.multiply(t.dscores, dout, b, size, false)
	kernel.Dot(dout.Data, out.Data, t.dots, kernel.Rows(b.rows, size, out.Stride, false)) // which equals Σ p·dp
	kernel.AttentionBackward(t.scores, t.dscores, rowMax, sum, t.dots, t.Scale, lines)
	if t.SoftCap != 0 {
		for row := range b.rows {
			dscores := t.dscores[row*scoreStride:][:lines.Length]
			kernel.Multiply(dscores, dscores, t.slopes[row*scoreStride:], false)
		}
	}
	t.keyRows.combine(dq, t.dscores, b, size, false)

	// Keys that an earlier block has seen add to their gradients, and the rest set them.
	old, fresh := b.keys.within(span{0, t.written}), b.keys.within(span{t.written, b.length})
	for i, keys := range [...]span{old, fresh} {
		if keys.count() > 0 {
			product, column := gemm.Direct{M: keys.count(), K: b.rows, N: size, Transposed: true, Accumulate: i == 0}, keys.first-b.keys.first
			product.Multiply(t.dvalues.From(keys.first, 0), gemm.View{Data: t.scores[column:], Stride: scoreStride}, dout)
			product.Multiply(t.dkeys.From(keys.first, 0), gemm.View{Data: t.dscores[column:], Stride: scoreStride}, b.q)
		}
	}
	t.written = max(t.written, b.keys.end)
}
