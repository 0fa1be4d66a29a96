package attention

import (
	"math"
	"time"

	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// StatsPerQuery is how many numbers Backward needs for each head of each token: the largest score, and the softmax's sum.
const StatsPerQuery = 2

// Forward sets out to the attention within each of some texts, whose tokens follow one another.
// Unless stats is nil, it gets StatsPerQuery numbers for each head of each token.
func (c *Config) Forward(out gemm.View, stats []float32, in Inputs, lengths []int) {
	scratch := memory.Borrow()
	tokens := 0
	for _, length := range lengths {
		tokens += length
	}
	most := c.queriesPerTask(tokens)
	j := forwardJob{Config: c, out: out, stats: stats, in: in, parts: memory.Take[part](scratch, len(lengths)+tokens/most)[:0]}
	token := 0
	for _, length := range lengths {
		j.addText(token, span{0, length}, most)
		token += length
	}
	parallel.Do(j, len(j.parts)*c.KeyValueHeads, j.work)
	scratch.Release()
}

// queriesPerTask returns the most tokens in a task. Each task packs the pages for itself, so more are better, as long as every thread gets some.
func (c *Config) queriesPerTask(tokens int) int {
	const mostRows, tasksPerThread = 12 * blockRows, 2
	most := mostRows / c.group()
	if threads := parallel.Threads(); threads > 1 {
		most = min(most, tokens/intmath.CeilDiv(tasksPerThread*threads, c.KeyValueHeads))
	}
	return intmath.RoundUp(max(most, 1), blockRows)
}

// A part is a run of queries from one text.
type part struct {
	origin  int // the row that position 0 has in the inputs, which is negative if the first tokens are in a cache
	queries span
	length  int // of the text
}

// A forwardJob has a task for each part and each head of keys and values.
type forwardJob struct {
	*Config
	out   gemm.View
	stats []float32
	in    Inputs
	cache *Cache // if not nil, it has the keys and values
	// appends says that there is one part, so each task can first put its own keys and values in the cache.
	appends bool
	parts   []part
	work    time.Duration
}

// addText cuts some queries, which end their text, into parts.
func (j *forwardJob) addText(origin int, queries span, most int) {
	if queries.count() == 0 {
		return
	}
	size := intmath.RoundUp(intmath.CeilDiv(queries.count(), intmath.CeilDiv(queries.count(), most)), blockRows)
	for first := queries.first; first < queries.end; first += size {
		j.parts = append(j.parts, part{origin, span{first, first + size}.within(queries), queries.end})
	}
	j.work += j.Config.work(queries, queries.end)
}

// A forwardTask takes the queries of a part, for one group of heads, through the pages that they see.
type forwardTask struct {
	*Config
	workspace
	keys    panels
	values  strips
	streams bool // they come from main memory, and few queries read them

	rowMax, sum                  []float32 // for each head of the group, and within that for each query
	pageMax, pageSum, correction []float32 // for each row of a block
}

func (j forwardJob) Run(task int) {
	p, head := j.parts[task/j.KeyValueHeads], task%j.KeyValueHeads
	group, size, count := j.group(), j.HeadSize, p.queries.count()
	q, out := j.in.Q.From(p.origin+p.queries.first, head*group*size), j.out.From(p.origin+p.queries.first, head*group*size)
	if p.length == 1 && j.cache == nil { // the softmax of a single score is 1, and Backward needs no statistics
		for member := range group {
			copy(out.Data[member*size:][:size], j.in.V.From(p.origin, head*size).Data)
		}
		return
	}
	scratch := memory.Borrow()
	t := newForwardTask(j.Config, scratch, group*count)
	var keyBuffer, valueBuffer []float32
	if j.cache == nil {
		keyBuffer, valueBuffer = memory.Take[float32](scratch, PageKeys*size), memory.Take[float32](scratch, stripsSize(size))
	} else if j.appends {
		appendJob{j.cache, j.in, p.queries}.Run(head)
	}
	visible := j.visible(p.queries, p.length)
	for first := visible.first / PageKeys * PageKeys; first < visible.end; first += PageKeys {
		page := span{first, min(first+PageKeys, visible.end)}
		if j.cache != nil {
			t.keys, t.values = j.cache.page(first, head)
			t.streams = count < keyUnit
		} else {
			in := j.head(j.in, p.origin+first, head)
			t.keys, t.values = keyBuffer, stripsOf(valueBuffer, in.V, page.count(), size, group*count)
			t.keys.fill(in.K, page.count(), size)
		}
		t.attendAll(out, q, p, head, page)
	}
	if j.stats != nil {
		for member := range group {
			rowMax, sum := j.statsOf(j.stats, head*group+member, p.origin+p.queries.first)
			copy(rowMax, t.rowMax[member*count:][:count])
			copy(sum, t.sum[member*count:][:count])
		}
	}
	scratch.Release()
}

// statsOf returns the statistics of one head, from a token on.
func (c *Config) statsOf(stats []float32, head, token int) (rowMax, sum []float32) {
	tokens := len(stats) / (StatsPerQuery * c.Heads)
	return stats[StatsPerQuery*head*tokens+token:], stats[(StatsPerQuery*head+1)*tokens+token:]
}

func newForwardTask(c *Config, scratch *memory.Scratch, rows int) forwardTask {
	take := func(n int) []float32 { return memory.Take[float32](scratch, n) }
	t := forwardTask{
		Config: c, workspace: c.newWorkspace(scratch),
		rowMax: take(rows), sum: take(rows),
		pageMax: take(blockRows), pageSum: take(blockRows), correction: take(blockRows),
	}
	kernel.Fill(t.rowMax, -math.MaxFloat32) // −Inf would give NaN where a query sees none of a page
	clear(t.sum)
	return t
}

// attendAll takes one page into the outputs of all the blocks of a part.
func (t *forwardTask) attendAll(out, q gemm.View, p part, head int, page span) {
	group, size, count := t.group(), t.HeadSize, p.queries.count()
	if count == 1 && t.Bias == nil && group <= blockRows {
		// The heads of the group are the rows of one block, so that the page is read only once.
		b := block{q: gemm.View{Data: q.Data, Stride: size}, rows: group, queries: p.queries, length: p.length}
		t.attend(gemm.View{Data: out.Data, Stride: size}, &b, page, 0)
		return
	}
	height := t.rowsPerBlock(p.length)
	for member := range group {
		for row := 0; row < count; row += height {
			b := block{q: q.From(row, member*size), rows: min(height, count-row), head: head*group + member, length: p.length}
			b.queries = span{p.queries.first + row, p.queries.first + row + b.rows}
			t.attend(out.From(row, member*size), &b, page, member*count+row)
		}
	}
}

// attend takes one page into the output of a block, whose statistics start at the given row.
func (t *forwardTask) attend(out gemm.View, b *block, page span, row int) {
	if !t.meet(b, page) {
		return
	}
	t.score(&t.workspace, b, t.keys, t.streams)
	lines, rowMax, sum := b.lines(), t.rowMax[row:][:b.rows], t.sum[row:]
	kernel.Max(t.scores, t.pageMax, kernel.Rows(lines.Count, lines.Length, lines.Stride, false))
	kernel.AttentionWeights(t.scores, t.pageMax, rowMax, t.pageSum, t.Scale, lines)
	kernel.AttentionMerge(rowMax, sum, t.correction, t.pageMax, t.pageSum, t.Scale)

	outLines := kernel.Lines{Count: b.rows, Length: t.HeadSize, Stride: out.Stride}
	if !b.first {
		kernel.ScaleRows(out.Data, t.correction, outLines)
	}
	t.values.combine(out, t.scores, b, t.HeadSize, t.streams)
	if b.last {
		kernel.DivideRows(out.Data, sum, outLines)
	}
}
