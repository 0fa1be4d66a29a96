package attention

import (
	"slices"
	"time"

	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// A Cache holds the packed keys and values of one text. Pages that a sliding window has left behind are used again.
type Cache struct {
	config  *Config
	length  int
	dropped int         // the pages before pages[0]
	pages   [][]float32 // each for all the heads; those past the length are spare
}

// NewCache returns an empty cache for c, which must be causal. It also sets aside what starting
// threads needs, so that warm tokens allocate nothing.
func (c *Config) NewCache() Cache {
	parallel.Reserve[forwardJob]()
	return Cache{config: c}
}

// Len returns the number of tokens so far.
func (c *Cache) Len() int { return c.length }

// Reset empties c, and keeps its memory.
func (c *Cache) Reset() { c.length, c.dropped = 0, 0 }

// headSize returns the room for one head's page.
func (c *Cache) headSize() int { return PageKeys*c.config.HeadSize + stripsSize(c.config.HeadSize) }

func (c *Cache) page(position, head int) (panels, strips) {
	data := c.pages[position/PageKeys-c.dropped][head*c.headSize():][:c.headSize()]
	keys := PageKeys * c.config.HeadSize
	return data[:keys], packedStrips(data[keys:])
}

// Grow makes room for n more tokens, given one at a time.
func (c *Cache) Grow(n int) {
	pages := intmath.CeilDiv(c.length+n, PageKeys) - c.dropped
	if window := c.config.Window; window > 0 && window < c.length+n {
		pages = min(pages, intmath.CeilDiv(window, PageKeys)+1)
	}
	c.reserve(pages)
}

func (c *Cache) reserve(pages int) {
	if missing := pages - len(c.pages); missing > 0 {
		size := c.config.KeyValueHeads * c.headSize()
		c.pages = slices.AppendSeq(c.pages, slices.Chunk(memory.MakeHuge[float32](missing*size), size))
	}
}

// Forward appends the keys and values of some tokens, and sets out to the attention of their queries.
func (c *Cache) Forward(out gemm.View, in Inputs, tokens int) {
	config, queries := c.config, span{c.length, c.length + tokens}
	for ; (c.dropped+1)*PageKeys <= config.visible(queries, queries.end).first; c.dropped++ {
		oldest := c.pages[0]
		c.pages[copy(c.pages, c.pages[1:])] = oldest
	}
	c.reserve(intmath.CeilDiv(queries.end, PageKeys) - c.dropped)

	scratch, most := memory.Borrow(), config.queriesPerTask(tokens)
	j := forwardJob{Config: config, out: out, in: in, cache: c, parts: memory.Take[part](scratch, intmath.CeilDiv(tokens, most))[:0]}
	j.addText(-c.length, queries, most)
	if len(j.parts) == 1 {
		j.appends = true
	} else {
		const elementsPerNanosecond = 2
		parallel.Do(appendJob{c, in, queries}, config.KeyValueHeads, time.Duration(tokens*config.KeyValueHeads*config.HeadSize/elementsPerNanosecond))
	}
	parallel.Do(j, len(j.parts)*config.KeyValueHeads, j.work)
	c.length = queries.end
	scratch.Release()
}

// An appendJob has a task for each head, which puts some tokens in the cache.
type appendJob struct {
	cache  *Cache
	in     Inputs
	tokens span
}

func (j appendJob) Run(head int) {
	config := j.cache.config
	for position := j.tokens.first; position < j.tokens.end; {
		at, in := position%PageKeys, config.head(j.in, position-j.tokens.first, head)
		count := min(PageKeys-at, j.tokens.end-position)
		keys, values := j.cache.page(position, head)
		keys.put(in.K, at, count, config.HeadSize)
		values.put(in.V, at, count, config.HeadSize)
		position += count
	}
}
