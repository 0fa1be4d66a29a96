package measure

import (
	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/bench/internal/turn"
)

// A Baseline is a contender written in plain Go, for float32 cases.
type Baseline struct {
	Title string
	// Checked says that it computes the case's function, so its output is checked.
	Checked bool
	// Batch returns a function that makes the given number of calls.
	Batch func(t *LoadedCase, dst, x []float32) func(calls int)
}

func (b Baseline) Name() string { return b.Title }

func (b Baseline) Ways(t *LoadedCase) ([]Way, error) {
	dst, x := tensor.View[float32](t.Workload.Output.Bytes), tensor.View[float32](t.Workload.Inputs[0].Bytes)
	batch := b.Batch(t, dst, x)
	if b.Checked {
		clear(dst)
		batch(1)
		if err := t.CheckOutput(); err != nil {
			return nil, err
		}
	}
	return []Way{{Time: func() (float64, error) { return turn.Best(batch), nil }}}, nil
}

// Copy copies the bytes of the first input, to the output if they fit there.
var Copy = Baseline{Title: "copy", Batch: func(t *LoadedCase, _, _ []float32) func(int) {
	dst, x := t.Workload.Output.Bytes, t.Workload.Inputs[0].Bytes
	if len(dst) < len(x) {
		dst = make([]byte, len(x))
	}
	return turn.Repeat(func() { copy(dst, x) })
}}
