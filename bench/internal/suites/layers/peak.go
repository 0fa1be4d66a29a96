package layers

import (
	"math"

	"github.com/ogive-go/ogive/bench/internal/measure"
	"github.com/ogive-go/ogive/bench/internal/turn"
	"github.com/ogive-go/ogive/internal/engine/gemm"
)

// fmaPeak is the machine's limit as a contender: the time that a case's flops would take as
// independent multiply-adds, with every core at the rate that one core is measured to reach.
type fmaPeak struct {
	title string
	cores int
}

// fastestPeak is the best time of the whole run, so that noise cannot flatter ogive.
var fastestPeak = math.Inf(1)

func (p fmaPeak) Name() string { return p.title }

func (p fmaPeak) Ways(t *measure.LoadedCase) ([]measure.Way, error) {
	const turns = 1 << 14
	calls := float64(t.Units) / gemm.Peak(turns) / float64(p.cores)
	return []measure.Way{{Time: func() (float64, error) {
		fastestPeak = min(fastestPeak, turn.Best(turn.Repeat(func() { gemm.Peak(turns) })))
		return calls * fastestPeak, nil
	}}}, nil
}
