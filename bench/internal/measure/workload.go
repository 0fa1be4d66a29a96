package measure

import (
	"math/rand/v2"

	"github.com/ogive-go/ogive/bench/internal/tensor"
)

// A Workload is an operation with its data. ogive runs it through Run, and a peer's worker
// receives it as JSON and finds its own ways to compute Op.
type Workload struct {
	Op     string          `json:"op"`
	Axis   int             `json:"axis"`
	Inputs []tensor.Tensor `json:"inputs"`
	Output tensor.Tensor   `json:"output"`
	// If InPlace, each call copies the first input to the output, and works there.
	InPlace bool `json:"in_place"`
	// Weights, if set, is a name for all inputs but the first. A worker keeps the last set
	// of weights, so they are not sent again.
	Weights string `json:"weights"`
	Run     func() `json:"-"` // calls ogive
	Store   func() `json:"-"` // if set, copies to Output the results that Run left elsewhere; it is not timed
}

// Compute fills the output with ogive's result.
func (w *Workload) Compute() {
	w.Run()
	if w.Store != nil {
		w.Store()
	}
}

// AddInput appends a float32 input, whose values come from draw, and returns its data.
func (w *Workload) AddInput(shape []int, draw func(*rand.Rand) float64) []float32 {
	t, data := tensor.Random[float32](shape, uint64(len(w.Inputs)), draw)
	w.Inputs = append(w.Inputs, t)
	return data
}
