package nn

import (
	"math"

	"github.com/ogive-go/ogive/internal/engine/attention"
)

// A KeyValueCache holds what one [MultiheadAttention] has computed for the tokens of one text so
// far. It grows by 256 tokens at a time, and drops those that a sliding window has left behind.
// One goroutine uses it at a time.
type KeyValueCache struct {
	layer   *MultiheadAttention
	cache   attention.Cache
	lengths [1]int // here so that a call allocates nothing
}

// NewCache returns an empty cache for a, which must be causal.
func (a *MultiheadAttention) NewCache() *KeyValueCache {
	if !a.config.Causal {
		panic("ogive: only causal attention can use a cache of keys and values")
	}
	return &KeyValueCache{layer: a, cache: a.heads.NewCache()}
}

// Len returns the number of tokens so far, which is the position of the next.
func (c *KeyValueCache) Len() int { return c.cache.Len() }

// Reset empties c for another text, and keeps its memory.
func (c *KeyValueCache) Reset() { c.cache.Reset() }

// Grow makes room for n more tokens, so that adding them one at a time allocates nothing.
func (c *KeyValueCache) Grow(n int) {
	checkRange("the number of tokens", float64(n), 0, float64(math.MaxInt32-c.Len()))
	c.cache.Grow(n)
}

// ForwardCached appends the tokens of x to the text in cache, and sets dst to their outputs.
// It is safe for concurrent use with different caches.
func (a *MultiheadAttention) ForwardCached(dst, x []float32, cache *KeyValueCache) {
	if cache == nil || cache.layer != a {
		panic("ogive: a cache of keys and values must come from the same layer's NewCache")
	}
	for tokens := sameRows(dst, x, a.Dim()); tokens > 0; tokens -= cache.lengths[0] {
		cache.lengths[0] = min(tokens, groupTokens)
		size := cache.lengths[0] * a.Dim()
		a.forward(dst[:size], x[:size], cache.lengths[:], &cache.cache)
		dst, x = dst[size:], x[size:]
	}
}
