package main

import (
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/ogive-go/ogive/bench/internal/turn"
	"github.com/ogive-go/ogive/internal/engine/isa"
)

// native is ogive itself as a contender.
type native struct {
	title   string
	level   isa.Level
	threads int
	values  func(*rand.Rand) float64 // if set, replaces x, the last input, which must be float32
}

// twoThreads ends the titles of the contenders and ratios that have two.
const twoThreads = ", 2 threads"

var (
	oneCore  = native{title: "ogive", level: isa.Current(), threads: 1}
	twoCores = native{title: "ogive" + twoThreads, level: isa.Current(), threads: 2}
)

func onLevel(level isa.Level) native {
	return native{title: "ogive " + level.String(), level: level, threads: 1}
}

func onValues(title string, values func(*rand.Rand) float64) native {
	return native{title: title, level: isa.Current(), threads: 1, values: values}
}

func (n native) name() string { return n.title }

func (n native) enter(t *trial) ([]entry, error) {
	x := t.work.Inputs[len(t.work.Inputs)-1]
	var values tensor
	if n.values != nil {
		values, _ = randomTensor[float32](x.Shape, 0, n.values)
	} else {
		clear(t.work.Output.bytes)
		n.with(t.work.compute)
		if err := t.checkOutput(); err != nil {
			return nil, err
		}
	}
	return []entry{{time: func() (ns float64, _ error) {
		copy(x.bytes, values.bytes) // in place, so that only the values differ
		n.with(func() { ns = turn.Best(turn.Repeat(t.work.run)) })
		return ns, nil
	}}}, nil
}

// with calls f on the contender's instruction set and threads.
func (n native) with(f func()) {
	defer isa.Use(n.level)()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(n.threads))
	f()
	if n.threads > 1 {
		time.Sleep(2 * time.Millisecond) // idle threads stop spinning before the next turn
	}
}
