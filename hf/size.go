package hf

import (
	"github.com/ogive-go/ogive/internal/engine/attention"
	"github.com/ogive-go/ogive/internal/engine/gemm"
	"github.com/ogive-go/ogive/internal/engine/intmath"
	"github.com/ogive-go/ogive/internal/engine/parallel"
)

// Size returns about how many bytes the model in dir takes once it is loaded. It does not read
// the matrices, but gives the errors that Load would. Go cannot recover from running
// out of memory, so a program that loads its users' models should ask first.
func Size(dir string) (int64, error) {
	l, err := openModel(dir)
	return finish(l, err, func(l *loader) int64 { return l.size })
}

// FeedForwardSize is [Size] for the block that LoadFeedForward returns.
func FeedForwardSize(dir string, layer int) (int64, error) {
	l, err := openFeedForward(dir, layer)
	return finish(l, err, func(l *loader) int64 { return l.size })
}

const floatSize = 4

// WorkingSize returns about the most bytes that a call needs, besides the model and its own
// arguments, if its longest text has this many tokens.
func (m *Model) WorkingSize(tokens int) int64 {
	heads := m.layers[0].attention.Config()
	perToken := int64(2*m.Dim()) + 2*int64(heads.Heads+heads.KeyValueHeads)*int64(heads.HeadSize)
	perThread := 2*gemm.BlockRows*int64(m.FeedForward(0).Hidden()) + 3*attention.PageKeys*int64(heads.HeadSize)
	return floatSize * (int64(max(tokens, passTokens))*perToken + int64(parallel.Threads())*perThread)
}

// DecoderSize returns the most bytes that a [Decoder] takes for the keys and values of this many tokens.
func (m *Model) DecoderSize(tokens int) int64 {
	heads := m.layers[0].attention.Config()
	return floatSize * 2 * int64(m.Layers()) * int64(heads.KeyValueHeads*heads.HeadSize) * int64(intmath.RoundUp(tokens, attention.PageKeys))
}
