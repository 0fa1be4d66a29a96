package measure

import (
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/ogive-go/ogive/bench/internal/tensor"
	"github.com/ogive-go/ogive/bench/internal/turn"
	"github.com/ogive-go/ogive/internal/engine/isa"
)

// Ogive is ogive itself as a contender.
type Ogive struct {
	title   string
	level   isa.Level
	Threads int
	values  func(*rand.Rand) float64 // if set, replaces x, the last input, which must be float32
}

// TwoThreadsSuffix ends the titles of the contenders and ratios that use two threads.
const TwoThreadsSuffix = ", 2 threads"

// ogive on its default instruction set.
var (
	OneThread  = Ogive{title: "ogive", level: isa.Current(), Threads: 1}
	TwoThreads = Ogive{title: "ogive" + TwoThreadsSuffix, level: isa.Current(), Threads: 2}
)

// OnLevel is ogive on one thread and a given instruction set.
func OnLevel(level isa.Level) Ogive {
	return Ogive{title: "ogive " + level.String(), level: level, Threads: 1}
}

// OnValues is ogive on one thread, with inputs drawn from values. Its output is not checked.
func OnValues(title string, values func(*rand.Rand) float64) Ogive {
	return Ogive{title: title, level: isa.Current(), Threads: 1, values: values}
}

func (n Ogive) Name() string { return n.title }

func (n Ogive) Ways(t *LoadedCase) ([]Way, error) {
	x := t.Workload.Inputs[len(t.Workload.Inputs)-1]
	var values tensor.Tensor
	if n.values != nil {
		values, _ = tensor.Random[float32](x.Shape, 0, n.values)
	} else {
		clear(t.Workload.Output.Bytes)
		n.with(t.Workload.Compute)
		if err := t.CheckOutput(); err != nil {
			return nil, err
		}
	}
	return []Way{{Time: func() (ns float64, _ error) {
		copy(x.Bytes, values.Bytes) // in place, so that only the values differ
		n.with(func() { ns = turn.Best(turn.Repeat(t.Workload.Run)) })
		return ns, nil
	}}}, nil
}

// with calls f on the contender's instruction set and threads.
func (n Ogive) with(f func()) {
	defer isa.Use(n.level)()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(n.Threads))
	f()
	if n.Threads > 1 {
		time.Sleep(2 * time.Millisecond) // idle threads stop spinning before the next turn
	}
}
