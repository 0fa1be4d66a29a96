package hf

import (
	"slices"

	"github.com/ogive-go/ogive/internal/engine"
	"github.com/ogive-go/ogive/internal/engine/memory"
	"github.com/ogive-go/ogive/nn"
)

// A pass is some tokens that go through the model together: whole texts, or the next tokens of one.
type pass struct {
	ids     []int
	lengths []int               // of the texts
	caches  []*nn.KeyValueCache // for each layer, if the pass continues a text
	start   int                 // the tokens in those caches
	long    bool                // the texts need LongRoPE's second set of frequencies
}

// forward sets x to the last hidden states of the tokens of p.
// y is a buffer of the same length.
func (m *Model) forward(x, y []float32, p *pass) {
	m.embeddings.forward(x, y, p)
	for i := range m.layers {
		l := &m.layers[i]
		if in := l.attentionNorms.before(y, x); p.caches == nil {
			l.attentionFor(p.long).ForwardTexts(y, in, p.lengths)
		} else {
			l.attentionFor(p.long).ForwardCached(y, in, p.caches[i])
		}
		l.attentionNorms.after(x, y)

		if in := l.feedForwardNorms.before(y, x); m.observer == nil {
			l.feedForward.Forward(y, in)
		} else {
			l.feedForward.forwardObserved(y, in, i, m.observer)
		}
		l.feedForwardNorms.after(x, y)
	}
	normalise(m.finalNorm, x)
}

// A layer is attention and a feed-forward block, each with a residual connection.
type layer struct {
	attention, longAttention         *nn.MultiheadAttention // they share their weights; the second is for LongRoPE
	feedForward                      *feedForward
	attentionNorms, feedForwardNorms residualNorms
}

func (l *layer) attentionFor(long bool) *nn.MultiheadAttention {
	if long {
		return l.longAttention
	}
	return l.attention
}

// residualNorms are the norms that [normNames] names. Any may be nil.
type residualNorms struct{ input, output, sum nn.Layer }

// before returns the input of the part inside the connection: x, or its norm in buffer.
func (n *residualNorms) before(buffer, x []float32) []float32 {
	if n.input == nil {
		return x
	}
	n.input.Forward(buffer, x)
	return buffer
}

// after adds the part's output y to x.
func (n *residualNorms) after(x, y []float32) {
	normalise(n.output, y)
	engine.Accumulate(x, y)
	normalise(n.sum, x)
}

func normalise(norm nn.Layer, x []float32) {
	if norm != nil {
		norm.Forward(x, x)
	}
}

// embeddings turn ids into the input of the first layer. Only tokens is always set.
type embeddings struct {
	tokens, positions *nn.Embedding
	scale             float32
	tokenType         []float32 // the vector of type 0, which every token has
	paddingID         int       // see embeddingDesign.skipsPadding; −1 counts every token, from 0
	norm              nn.Layer
}

// forward sets x to the embeddings of the tokens of p. buffer is as long as x.
func (e *embeddings) forward(x, buffer []float32, p *pass) {
	e.tokens.Lookup(x, p.ids)
	if e.scale != 0 {
		engine.Affine(x, x, e.scale, 0)
	}
	if e.tokenType != nil {
		for row := range slices.Chunk(x, len(e.tokenType)) {
			engine.Accumulate(row, e.tokenType)
		}
	}
	if e.positions != nil {
		scratch := memory.Borrow()
		e.positions.Lookup(buffer, e.appendPositions(memory.Take[int](scratch, len(p.ids))[:0], p))
		engine.Accumulate(x, buffer)
		scratch.Release()
	}
	normalise(e.norm, x)
}

func (e *embeddings) appendPositions(positions []int, p *pass) []int {
	for _, length := range p.lengths {
		last := e.paddingID + p.start
		for _, id := range p.ids[len(positions):][:length] {
			if id == e.paddingID {
				positions = append(positions, e.paddingID)
			} else {
				last++
				positions = append(positions, last)
			}
		}
	}
	return positions
}
