package nn

import (
	"fmt"

	"github.com/ogive-go/ogive/internal/engine/attention"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/memory"
)

// Forward computes whole examples of Length tokens each, in inference.
func (a *MultiheadAttention) Forward(dst, x []float32) {
	scratch := memory.Borrow()
	lengths := memory.Take[int](scratch, sameRows(dst, x, a.length()*a.Dim()))
	for i := range lengths {
		lengths[i] = a.length()
	}
	a.forwardTexts(dst, x, lengths)
	scratch.Release()
}

// ForwardTexts is Forward for texts of any lengths, whose tokens follow one another in x without padding.
func (a *MultiheadAttention) ForwardTexts(dst, x []float32, lengths []int) {
	tokens := sameRows(dst, x, a.Dim())
	left := tokens
	for _, length := range lengths {
		if left -= length; length < 0 || left < 0 {
			left = -1
			break
		}
	}
	if left != 0 {
		panic(fmt.Sprintf("ogive: the lengths of the %d texts must add up to the %d tokens, and none may be negative", len(lengths), tokens))
	}
	a.forwardTexts(dst, x, lengths)
}

// groupTokens is the most tokens that go through the layer together in inference, unless one text is longer.
const groupTokens = 4 * gemm.BlockRows

func (a *MultiheadAttention) forwardTexts(dst, x []float32, lengths []int) {
	for len(lengths) > 0 {
		texts, tokens := 1, lengths[0]
		for ; texts < len(lengths) && tokens+lengths[texts] <= groupTokens; texts++ {
			tokens += lengths[texts]
		}
		size := tokens * a.Dim()
		a.forward(dst[:size], x[:size], lengths[:texts], nil)
		dst, x, lengths = dst[size:], x[size:], lengths[texts:]
	}
}

// forward computes whole texts or, given a cache, the next tokens of one.
func (a *MultiheadAttention) forward(dst, x []float32, lengths []int, cache *attention.Cache) {
	tokens := len(x) / a.Dim()
	if tokens == 0 {
		return
	}
	scratch := memory.Borrow()
	var attended []float32
	if cache == nil && a.shares != nil && tokens > max(gemm.BlockRows, a.Dim()/2) {
		attended = a.attendByShares(scratch, dst, x, lengths)
	} else {
		attended = a.attend(scratch, x, lengths, cache)
	}
	project(dst, attended, a.out.in, a.out.affine())
	scratch.Release()
}

// attend returns the outputs of the heads.
func (a *MultiheadAttention) attend(scratch *memory.Scratch, x []float32, lengths []int, cache *attention.Cache) []float32 {
	tokens := len(x) / a.Dim()
	outputs, inputs := a.split(memory.TakeRows(scratch, tokens, a.projectedWidth()))
	attended := memory.TakeRows(scratch, tokens, a.out.in)
	for i, l := range a.in {
		project(outputs[i], x, l.in, l.affine())
	}
	a.applyNorms(outputs)
	if cache == nil {
		a.heads.Rotate(a.rotary, inputs, lengths, 0, false)
		a.heads.Forward(a.headsView(attended), nil, inputs, lengths)
	} else {
		a.heads.Rotate(a.rotary, inputs, lengths, cache.Len(), false)
		cache.Forward(a.headsView(attended), inputs, tokens)
	}
	return attended
}

func (a *MultiheadAttention) applyNorms(outputs [3][]float32) {
	for i, norm := range a.norms {
		if norm != nil {
			norm.Forward(outputs[i], outputs[i])
		}
	}
}

// sharesOf cuts the heads into about three shares. The queries, keys and values of a long text would
// take more memory than the layer's weights, so they are computed for one share at a time.
// It returns nil if the shares cannot start at whole panels of the weights.
func sharesOf(all attention.Config) (shares []attention.Config) {
	size := intmath.CeilDiv(all.KeyValueHeads, 3)
	for size*all.HeadSize%gemm.PanelWidth != 0 {
		size++
	}
	if size >= all.KeyValueHeads || all.KeyValueHeads*all.HeadSize%gemm.PanelWidth != 0 {
		return nil
	}
	for first := 0; first < all.KeyValueHeads; first += size {
		shares = append(shares, all.Only(first, min(size, all.KeyValueHeads-first)))
	}
	return shares
}

// attendByShares is attend for one share of the heads at a time. It may overwrite dst, unless that is x.
func (a *MultiheadAttention) attendByShares(scratch *memory.Scratch, dst, x []float32, lengths []int) []float32 {
	var maps [3]gemm.Affine // to the queries, the keys and the values
	var next [3]int         // the first output of each that is still to do
	for i, l := range a.in {
		maps[i] = l.affine()
	}
	if widths := a.heads.Widths(); len(a.in) == 1 {
		maps[1], maps[2], next[1], next[2] = maps[0], maps[0], widths[0], widths[0]+widths[1]
	}
	tokens, widest := len(x)/a.Dim(), a.shares[0].Widths()
	buffer, attended := memory.TakeRows(scratch, tokens, max(widest[0]+widest[1]+widest[2], a.out.in)), dst
	if a.out.in != a.Dim() || sameSlice(dst, x) {
		attended = memory.TakeRows(scratch, tokens, a.out.in)
	}
	for i := range a.shares {
		heads, out, rest := &a.shares[i], a.headsView(attended).From(0, next[0]), buffer
		var outputs [3][]float32
		var views [3]gemm.View
		for i, width := range heads.Widths() {
			outputs[i], rest = rest[:tokens*width], rest[tokens*width:]
			project(outputs[i], x, a.Dim(), maps[i].Columns(next[i], width))
			views[i], next[i] = gemm.View{Data: outputs[i], Stride: width}, next[i]+width
		}
		a.applyNorms(outputs)
		inputs := attention.Inputs{Q: views[0], K: views[1], V: views[2]}
		heads.Rotate(a.rotary, inputs, lengths, 0, false)
		heads.Forward(out, nil, inputs, lengths)
	}
	if sameSlice(attended, dst) {
		return buffer[:copy(buffer, dst)]
	}
	return attended
}
