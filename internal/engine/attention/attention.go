// Package attention computes softmax(scale·Q·Kᵀ)·V for each head of each text, forward and backward.
//
// Q, K, V and the output have a row for each token, with the heads side by side. They are read
// and written where they lie. Two words name the pieces:
//
//	page   256 keys of one head, packed for the microkernels, with their values
//	block  up to 48 queries, whose scores for one page are all that exists at a time
//
// Each query keeps a running maximum and sum from page to page, as in FlashAttention, so memory
// does not grow with the length. Pages start at fixed positions in a text, and a masked key adds
// an exact 0 to each sum. So a query's bits depend neither on its block nor on the threads, and
// are the same with a Cache as without.
package attention

import (
	"math"
	"slices"
	"time"

	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/kernel"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

const (
	// PageKeys is the number of keys in a page, and so the step by which a Cache grows.
	PageKeys   = 256
	blockRows  = 48
	panelWidth = kernel.TileColumns
	// keyUnit divides the width of every block of scores. The keys that pad it are masked.
	keyUnit = kernel.NarrowColumns
	// scoreStride keeps the rows of a block out of each other's cache sets.
	scoreStride = PageKeys + keyUnit
)

// A Config describes the heads and what each query sees.
type Config struct {
	Heads, KeyValueHeads, HeadSize int
	Causal                         bool
	Window                         int         // if not 0, a query sees only keys less than this far away
	Scale                          float32     // which is positive
	SoftCap                        float32     // if not 0, scaled scores become SoftCap·tanh(score/SoftCap)
	Bias                           [][]float32 // nil, or for each head the biases of keys −m to m places after the query
}

// Inputs are the queries, keys and values of some tokens, or their gradients.
type Inputs struct{ Q, K, V gemm.View }

// group returns how many heads of queries share one of keys and values.
func (c *Config) group() int { return c.Heads / c.KeyValueHeads }

// Widths returns the number of features in a token's queries, keys and values.
func (c *Config) Widths() [3]int {
	return [3]int{c.Heads * c.HeadSize, c.KeyValueHeads * c.HeadSize, c.KeyValueHeads * c.HeadSize}
}

// Only returns c for some of its heads of keys and values, and their queries.
func (c *Config) Only(first, count int) Config {
	some := *c
	some.Heads, some.KeyValueHeads = count*c.group(), count
	if c.Bias != nil {
		some.Bias = c.Bias[first*c.group():][:some.Heads]
	}
	return some
}

// head returns the views of a head of keys and values, and of the first head of its group of queries, from a token on.
func (c *Config) head(in Inputs, token, head int) Inputs {
	column := head * c.HeadSize
	return Inputs{in.Q.From(token, column*c.group()), in.K.From(token, column), in.V.From(token, column)}
}

// A span is the positions from first up to end.
type span struct{ first, end int }

func (s span) count() int { return s.end - s.first }

func (s span) within(other span) span { return span{max(s.first, other.first), min(s.end, other.end)} }

// visible returns the keys that any of these queries sees, in a text of the given length.
func (c *Config) visible(queries span, length int) span {
	keys := span{0, min(queries.end-1+c.reach(length), length)}
	if c.Window > 0 {
		keys.first = max(queries.first-c.Window+1, 0)
	}
	return keys
}

// reach returns how many keys a query sees from its own on, if the text does not end first.
func (c *Config) reach(length int) int {
	switch {
	case c.Causal:
		return 1
	case c.Window > 0:
		return min(c.Window, length)
	}
	return length
}

// rowsPerBlock returns the height of a text's blocks. Low ones keep their scores in the L1 cache, and compute
// fewer that are then masked. Tall ones pay only where a page is large.
func (c *Config) rowsPerBlock(length int) int {
	if c.HeadSize > panelWidth && length > PageKeys {
		return blockRows
	}
	return blockRows / 2
}

// work estimates how long one core takes for the forward pass of some queries.
func (c *Config) work(queries span, length int) time.Duration {
	const softmaxInProducts = 32 // the cost of the softmax of one score
	keys := c.visible(span{queries.end - 1, queries.end}, length).count()
	return gemm.Work(queries.count()*c.group(), intmath.RoundUp(keys, keyUnit)*(2*c.HeadSize+softmaxInProducts)) * time.Duration(c.KeyValueHeads)
}

// A block is some rows of queries, and the keys of one page that they see.
type block struct {
	q       gemm.View
	rows    int
	head    int  // of the first row
	queries span // one position for each row or, if the rows are the heads of a group, one for all
	keys    span // which start at a multiple of keyUnit
	length  int  // of the text

	first, last bool // among the pages that these queries see
}

// meet sets the keys of b to those that it sees of a page, and reports whether there are any.
func (c *Config) meet(b *block, page span) bool {
	all := c.visible(b.queries, b.length)
	b.first, b.last = all.first >= page.first, all.end <= page.end
	all.first -= all.first % keyUnit
	b.keys = all.within(page)
	return b.keys.count() > 0
}

// lines describes the scores of b.
func (b *block) lines() kernel.Lines {
	return kernel.Lines{Count: b.rows, Length: intmath.RoundUp(b.keys.count(), keyUnit), Stride: scoreStride}
}

// A workspace holds what a task computes for one block.
type workspace struct {
	scores []float32 // before they are scaled, which the exponential does
	slopes []float32 // of the soft cap
	bias   []float32
}

func (c *Config) newWorkspace(scratch *memory.Scratch) workspace {
	const size = blockRows * scoreStride
	w := workspace{scores: memory.Take[float32](scratch, size), bias: memory.Take[float32](scratch, blockRows+PageKeys)}
	if c.SoftCap != 0 {
		w.slopes = memory.Take[float32](scratch, size)
	}
	return w
}

var masked = slices.Repeat([]float32{float32(math.Inf(-1))}, PageKeys)

// score sets the scores of b, with their cap, bias and mask.
func (c *Config) score(w *workspace, b *block, keys panels, streams bool) {
	lines := b.lines()
	keys.multiply(w.scores, b.q, b, c.HeadSize, streams)
	if c.SoftCap != 0 {
		kernel.SoftCap(w.scores, w.slopes, c.SoftCap/c.Scale, lines)
	}
	if c.Bias != nil {
		c.addBias(w, b)
	}
	c.mask(w.scores, b, lines.Length)
}

// mask sets the scores of the keys that each row does not see to −Inf, and those of the padding too.
func (c *Config) mask(scores []float32, b *block, width int) {
	// Each row sees the keys from first up to end, counted from the block's. Both move on by step from row to row.
	query, step := b.queries.first-b.keys.first, min(b.queries.count()-1, 1)
	if c.Window > 0 && c.Window < b.length {
		for row, first := 0, query-c.Window+1; row < b.rows; row, first = row+1, first+step {
			copy(scores[row*scoreStride:], masked[:min(max(first, 0), width)])
		}
	}
	end, textEnd := query+c.reach(b.length), min(b.length-b.keys.first, width)
	for row := 0; row < b.rows && min(end, textEnd) < width; row, end = row+1, end+step {
		copy(scores[row*scoreStride:][max(min(end, textEnd), 0):width], masked)
	}
}

// addBias adds the position bias. Each row reads the same vector, one place further back.
func (c *Config) addBias(w *workspace, b *block) {
	table, keys := c.Bias[b.head], b.keys.count()
	origin := len(table)/2 + b.keys.first - (b.queries.end - 1)
	for i := range keys + b.rows - 1 {
		w.bias[i] = table[min(max(origin+i, 0), len(table)-1)]
	}
	for row := range b.rows {
		scores := w.scores[row*scoreStride:][:keys]
		kernel.Combine(scores, scores, w.bias[b.rows-1-row:], 1, 1/c.Scale, false)
	}
}
